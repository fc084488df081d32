"""Conversions in every rounding mode, against extended precision, which holds any operand."""

import numpy as np
import pytest

from builtin_checks import INTEGERS, REALS, TYPES, evaluate, operands

TO_WHOLE = {"rte": np.rint, "rtz": np.trunc, "rtp": np.ceil, "rtn": np.floor}


def interesting(dtype):
    """Adds ties, and their neighbours, for each narrower type."""
    x = operands(dtype, 1024)[0]
    powers = 2 ** np.arange(65, dtype=np.longdouble)
    ties = np.concatenate([powers * (1 + np.longdouble(2) ** -bits) for bits in (11, 24, 53, 99)])
    near = np.concatenate(
        [ties, ties + 1, ties - 1, ties - 0.5, ties * (1 + 2.0**-40), ties / 2**25]
    )
    near = np.concatenate([near, -near])
    limits = np.iinfo(dtype) if np.issubdtype(dtype, np.integer) else np.finfo(dtype)
    return np.concatenate([x, near[(near >= limits.min) & (near <= limits.max)].astype(dtype)])


def round_to_real(exact, dtype, mode):
    """Scales so that the type's last digit is the units digit, and rounds there."""
    limits = np.finfo(dtype)
    with np.errstate(all="ignore"):
        shift = np.maximum(np.frexp(exact)[1] - 1, limits.minexp) - limits.nmant
        rounded = np.ldexp(TO_WHOLE[mode](np.ldexp(exact, -shift)), shift)
        stays_finite = {"rte": False, "rtz": True, "rtp": exact < 0, "rtn": exact > 0}[mode]
        limited = np.clip(rounded, limits.min, limits.max)
        return np.where(stays_finite & np.isfinite(exact), limited, rounded).astype(dtype)


@pytest.mark.parametrize("source", TYPES)
def test_conversions(device, source):
    x = interesting(TYPES[source])
    exact = x.astype(np.longdouble)
    expected = {}
    for mode, to_whole in TO_WHOLE.items():
        for target, dtype in REALS.items():
            wide = round_to_real(exact, dtype, mode).astype(np.float64)
            name = f"as_long((double)convert_{target}_{mode}(x))"
            expected[name] = np.where(np.isnan(wide), 0, wide.view(np.int64))
        for target, dtype in INTEGERS.items() if source in REALS or mode == "rtz" else ():
            limits = np.iinfo(dtype)
            bounds = np.array([limits.min, limits.max], dtype).astype(np.longdouble)
            saturated = np.clip(to_whole(np.where(np.isnan(exact), 0, exact)), *bounds)
            expected[f"convert_{target}_sat_{mode}(x)"] = saturated.astype(dtype).astype(np.int64)

    for name, result in evaluate(device, expected, np.int64, x=x).items():
        if name.startswith("as_long"):
            result[np.isnan(result.view(np.float64)) & np.isnan(exact)] = 0
        wrong = result != expected[name]
        assert not wrong.any(), f"{name} for {x[wrong][0]!r}"


def test_default_modes_and_vectors(device):
    x = np.array([-2.5, -0.75, 0.5, 1.5, 200.75, 255.5], np.float32)
    expected = {
        "convert_int(x)": np.trunc(x),
        "convert_short3_rte((float3)x).z": np.rint(x),
        "convert_uchar4_sat_rte((float4)x).w": np.rint(x).clip(0, 255),
        "convert_char2((int2)(int)x).y": x.astype(int).astype(np.int8),
    }
    for name, result in evaluate(device, expected, np.int32, x=x).items():
        np.testing.assert_array_equal(result, expected[name], name)


@pytest.mark.parametrize("real", ["float", "double"])
def test_halves_in_memory(device, real):
    source = f"""kernel void k(global {real} *x, global half *packed, global half *padded,
                               global float *back) {{
        size_t i = get_global_id(0);
        vstore_half3_rtn(vload3(i, x), i, packed);
        vstorea_half3(vload3(i, x), i, padded);
        vstore3(vloada_half3(i, padded), i, back);
    }}"""
    x = interesting(REALS[real])[:1536].reshape(-1, 3)
    packed, padded = np.zeros_like(x, np.float16), np.full((len(x), 4), 7, np.float16)
    back = np.zeros_like(x, np.float32)
    device.launch(source, len(x), None, x, packed, padded, back)
    exact = x.astype(np.longdouble)
    np.testing.assert_array_equal(packed, round_to_real(exact, np.float16, "rtn"))
    np.testing.assert_array_equal(back, round_to_real(exact, np.float16, "rte"))
    assert (padded[:, 3] == 7).all()
