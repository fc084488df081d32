"""Rounding and denormal modes, on values that only the running kernel sees."""

from fractions import Fraction

import numpy as np
import pyopencl as cl
import pytest

from device import ON_ARM

DIRECTED = ["up", "down", "zero"]
RNG = np.random.default_rng(5)


def rounded(exact, mode):
    nearest = np.float32(float(exact))
    goes_up = mode == "up" or (mode == "zero" and exact < 0)
    error = Fraction(float(nearest)) - exact
    if error < 0 if goes_up else error > 0:
        return np.nextafter(nearest, np.float32(np.inf if goes_up else -np.inf))
    return nearest


@pytest.mark.parametrize("mode", DIRECTED)
def test_arithmetic_rounds_in_the_chosen_direction(device, mode):
    source = """
    __attribute__((noinline)) float quotient(float a, float b) { return a / b; }
    kernel void k(global const float2 *in, global float4 *out) {
        float2 v = in[get_global_id(0)];
        out[get_global_id(0)] = (float4)(v.x + v.y, -(v.x * v.y), quotient(v.x, v.y), v.x / 3);
    }"""
    values = RNG.normal(size=(70, 2)).astype(np.float32)
    out = np.zeros((70, 4), np.float32)
    device.launch(source, 70, None, values, out, options=f"-lanewise-round={mode}")
    pairs = [map(Fraction, pair) for pair in values.tolist()]
    expected = [
        [rounded(x + y, mode), -rounded(x * y, mode), rounded(x / y, mode), rounded(x / 3, mode)]
        for x, y in pairs
    ]
    np.testing.assert_array_equal(out, expected)
    assert np.float32(1) + np.float32(2**-30) == 1, "the host's own mode must be restored"
    assert np.float32(1) - np.float32(2**-30) == 1


@pytest.mark.parametrize("mode", DIRECTED)
@pytest.mark.parametrize(
    ("source", "target"),
    [("int", "float"), ("long", "double"), ("double", "float"), ("float", "half")],
)
def test_conversion_to_nearest_ignores_the_mode(device, mode, source, target):
    types = {"int": "i4", "long": "i8", "half": "f2", "float": "f4", "double": "f8"}
    bits = np.finfo(types[target]).nmant + 1
    ties = [(2**bits + step) * sign for step in range(1, 8) for sign in (1, -1, 2, -4)]
    if source in ("int", "long"):
        others = RNG.integers(np.iinfo(types[source]).min, np.iinfo(types[source]).max, 200)
    else:
        limits = np.finfo(types[target])
        top, tiny = float(limits.max), float(limits.smallest_subnormal)
        edges = [0, -0.0, top * (1 + 2.0 ** -(bits + 1)), top * 1.01, tiny / 2, tiny * 1.5, np.inf]
        others = np.concatenate([edges, [np.nan], RNG.normal(size=200)])
    values = np.concatenate([np.array(ties, types[source]), others.astype(types[source])])
    out = np.zeros(len(values), types[target])
    text = f"""
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global const {source} *in, global {target} *out) {{
        out[get_global_id(0)] = convert_{target}_rte(in[get_global_id(0)]);
    }}"""
    device.launch(text, len(values), None, values, out, options=f"-lanewise-round={mode}")
    with np.errstate(over="ignore"):
        np.testing.assert_array_equal(out, values.astype(out.dtype))


@pytest.mark.parametrize("mode", DIRECTED)
def test_maths_functions_stay_close(device, mode):
    source = """kernel void k(global const float *in, global float8 *out) {
        float x = in[get_global_id(0)];
        out[get_global_id(0)] =
            (float8)(exp(x), log(x), sin(x), cos(x), pow(x, 2.5f), cbrt(x), rint(x), round(x));
    }"""
    values = RNG.uniform(0.01, 80, 2000).astype(np.float32)
    out = np.zeros((len(values), 8), np.float32)
    device.launch(source, len(values), None, values, out, options=f"-lanewise-round={mode}")
    x = values.astype(np.float64)
    columns = [np.exp(x), np.log(x), np.sin(x), np.cos(x), x**2.5, np.cbrt(x), np.rint(x)]
    np.testing.assert_allclose(out, np.stack([*columns, np.floor(x + 0.5)], 1), rtol=2e-6)


@pytest.mark.parametrize("known", [False, True], ids=["loaded", "constant"])
@pytest.mark.parametrize(
    ("mode", "keeps_results", "keeps_operands"),
    [("keep", 1, 1), ("flush_results", 0, 1), ("flush_operands", 1, 0), ("flush", 0, 0)],
)
def test_denormal_modes(device, known, mode, keeps_results, keeps_operands):
    normal, denormal = ("0x1p-120f", "0x1p-130f") if known else ("v[0]", "v[1]")
    source = f"""kernel void k(global float *v) {{
        v[0] = {normal} * 0x1p-10f;
        v[1] = {denormal} * 0x1p10f;
    }}"""
    if ON_ARM and keeps_results != keeps_operands:
        with pytest.raises(cl.Error) as refusal:
            device.build(source, f"-lanewise-denormals={mode}")
        assert "only together" in refusal.value.__notes__[0]
        return
    values = np.array([2.0**-120, 2.0**-130], np.float32)
    device.launch(source, 1, 1, values, options=f"-lanewise-denormals={mode}")
    assert values.tolist() == [keeps_results * 2.0**-130, keeps_operands * 2.0**-120]


def test_mix_that_the_cpu_cannot_express_is_refused(device):
    with pytest.raises(cl.Error, match="INVALID_BUILD_OPTIONS"):
        device.build("kernel void k() {}", "-lanewise-round-f32=up")
