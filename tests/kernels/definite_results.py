"""Checks of results that OpenCL leaves open and docs/cpu.md fixes. Each holds in every variant."""

import numpy as np

from builtin_checks import INTEGERS, REALS, evaluate, operands
from device import ON_ARM

TINY = np.float32(2.0**-140)


def with_known(device, expression, x, n, dtype=np.float32, options=""):
    """Computes the expression of x and n. A stride makes n known to tuned code."""
    type = {np.float32: "float", np.int32: "int"}
    source = f"""kernel void k(global const {type[x.dtype.type]} *in, global {type[dtype]} *out, int n) {{
        uint i = get_global_id(0);
        {type[x.dtype.type]} x = in[i + (i * n & 64)];
        out[i] = {expression};
    }}"""
    out = np.zeros(64, dtype)
    device.launch(source, 64, 32, np.resize(np.resize(x, 64), 128), out, n, options=options)
    return out[: len(x)]


def cast(x, dtype):
    limits = np.iinfo(dtype)
    with np.errstate(invalid="ignore"):
        whole = np.trunc(x.astype(np.longdouble))
        if limits.min == 0 and limits.bits >= 32:
            return (
                np.where(np.isnan(whole), 0, whole).clip(0, np.longdouble(limits.max)).astype(dtype)
            )
        limit = np.longdouble(2) ** (max(limits.bits, 32) - 1)
        return np.where(abs(whole) < limit, whole, -limit).astype(np.int64).astype(dtype)


def casts(device):
    for real in REALS.values():
        edges = [300.5, -5.5, 65000, *(s * 2.0**p for p in (31, 32, 63, 64) for s in (1, -1))]
        with np.errstate(over="ignore"):
            x = np.concatenate([np.array(edges).astype(real), operands(real, 1013)[0]])
        name = next(name for name, each in REALS.items() if each is real)
        expected = {}
        for target, dtype in INTEGERS.items():
            expected[f"({target})x"] = expected[f"convert_{target}(x)"] = cast(x, dtype)
            with np.errstate(invalid="ignore"):
                expected[f"convert_{target}2_rtn(({name}2)x).y"] = cast(np.floor(x), dtype)
        for text, result in evaluate(device, expected, np.int64, x=x).items():
            np.testing.assert_array_equal(
                result, expected[text].astype(np.int64), f"{name}: {text}"
            )


def casts_of_constants(device):
    values = {"300.5f": 300.5, "-1e30f": -1e30, "INFINITY": np.inf, "NAN": np.nan}
    expected = {
        f"({target}){text}": cast(np.float32([value]), dtype).astype(np.int64)
        for text, value in values.items()
        for target, dtype in INTEGERS.items()
    }
    for text, result in evaluate(device, expected, np.int64, x=np.zeros(1, np.int32)).items():
        assert result == expected[text], text
    x = np.float32([0])
    assert with_known(device, "(int)(n * 1e30f)", x, 3, np.int32) == -(2**31)
    assert with_known(device, "(uchar)(n * 100.0f)", x, 3, np.int32) == 44


def flushed_denormals(device):
    x = np.float32([TINY, 1.5])
    for expression, n, expected in [
        ("x * n", 1, [0, 1.5]),
        ("x / n", 1, [0, 1.5]),
        ("x - n", 0, [0, 1.5]),
        ("x * (n > 0 ? 1.0f : 2.0f)", 1, [0, 1.5]),
        ("ceil(as_float(n))", 1, [0, 0]),
        ("x < n ? x : n", 1, [TINY, 1]),
    ]:
        result = with_known(device, expression, x, n, options="-cl-denorms-are-zero")
        assert result.tobytes() == np.float32(expected).tobytes(), expression


def directed_rounding(device):
    x = np.int32([0])
    assert with_known(device, "n", x, 2**24 + 1, options="-lanewise-round=up") == 2**24 + 2
    zero = with_known(device, "(uint)x", x, 1, options="-lanewise-round=down")
    assert zero == 0 and not np.signbit(zero)


def relaxed_zeros_and_nans(device):
    x, options = np.float32([-2, 2, np.inf]), "-cl-fast-relaxed-math"
    product = with_known(device, "x * n", x, 0, options=options)
    assert product[:2].tobytes() == np.float32([-0.0, 0]).tobytes() and np.isnan(product[2])
    assert not np.signbit(with_known(device, "x + n", np.float32([-0.0]), 0, options=options))


def mean_of_nothing(device):
    """The NaN is the one that the CPU makes."""
    nan = 0x7FC00000 if ON_ARM else -(2**22)
    assert with_known(device, "as_int(0.0f / n)", np.int32([0]), 0, np.int32) == nan


def signed_overflow(device):
    x = np.int32([2**30, 1, -(2**30) - 1])
    np.testing.assert_array_equal(with_known(device, "x * n > 0", x, 2, np.int32), x * 2 > 0)


def extremes_of_zeros_and_nans(device):
    source = """kernel void k(global const float *in, global float2 *out) {
        float x = in[get_global_id(0)];
        out[get_global_id(0)] = (float2)(work_group_reduce_min(x), work_group_reduce_max(x));
    }"""
    signalling = np.uint32(0x7F800001).view(np.float32)
    x = np.float32([[0, -0.0], [-0.0, 0], [signalling, 3], [3, np.nan]])
    out = np.zeros((4, 2, 2), np.float32)
    device.launch(source, 8, 2, x, out, options="-cl-std=CL3.0")
    assert out.tobytes() == np.float32([0, -0.0, 3, 3]).repeat(4).tobytes()


CHECKS = [
    casts,
    casts_of_constants,
    flushed_denormals,
    directed_rounding,
    relaxed_zeros_and_nans,
    mean_of_nothing,
    signed_overflow,
    extremes_of_zeros_and_nans,
]
