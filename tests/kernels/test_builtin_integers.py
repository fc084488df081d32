"""Integer and relational functions against Python's unbounded integers."""

import numpy as np
import pytest

from builtin_checks import INTEGERS, evaluate, operands, random_bits


def specification(limits):
    bits = limits.bits
    mask = 2**bits - 1

    def saturate(value):
        return min(max(value, limits.min), limits.max)

    def field(y):
        """The offset and count that the kernel derives from y."""
        offset = (y & 127) % (bits + 1)
        return offset, (y & 63) % (bits + 1 - offset)

    def extract(x, y):
        offset, count = field(y)
        return x >> offset & (2**count - 1)

    def extract_signed(x, y):
        sign = 2 ** field(y)[1] // 2
        return (extract(x, y) ^ sign) - sign

    return {
        "abs(x)": lambda x, y, z: abs(x),
        "abs_diff(x, y)": lambda x, y, z: abs(x - y),
        "add_sat(x, y)": lambda x, y, z: saturate(x + y),
        "bit_reverse(x)": lambda x, y, z: int(f"{x & mask:0{bits}b}"[::-1], 2),
        "bitfield_extract_signed(x, offset, count)": lambda x, y, z: extract_signed(x, y),
        "bitfield_extract_unsigned(x, offset, count)": lambda x, y, z: extract(x, y),
        "bitfield_insert(x, z, offset, count)": lambda x, y, z: (
            x ^ (extract(x, y) ^ z % 2 ** field(y)[1]) << field(y)[0]
        ),
        "bitselect(x, y, z)": lambda x, y, z: x & ~z | y & z,
        "clamp(x, min(y, z), max(y, z))": lambda x, y, z: sorted([x, y, z])[1],
        "clz(x)": lambda x, y, z: bits - (x & mask).bit_length(),
        "ctz(x)": lambda x, y, z: (x & -x).bit_length() - 1 if x else bits,
        "hadd(x, y)": lambda x, y, z: (x + y) >> 1,
        "mad_hi(x, y, z)": lambda x, y, z: (x * y >> bits) + z,
        "mad_sat(x, y, z)": lambda x, y, z: saturate(x * y + z),
        "mul_hi(x, y)": lambda x, y, z: x * y >> bits,
        "popcount(x)": lambda x, y, z: (x & mask).bit_count(),
        "rhadd(x, y)": lambda x, y, z: (x + y + 1) >> 1,
        "rotate(x, y)": lambda x, y, z: x << y % bits | (x & mask) >> bits - y % bits,
        "select(z, x, y)": lambda x, y, z: x if y else z,
        "sub_sat(x, y)": lambda x, y, z: saturate(x - y),
    }


@pytest.mark.parametrize("dtype", INTEGERS.values())
def test_integer_functions(device, dtype):
    limits = np.iinfo(dtype)
    x, y = operands(dtype, 512)
    z = random_bits(np.random.default_rng(2), dtype, len(x))
    expected = specification(limits)
    if device.through_spirv:
        del expected["bit_reverse(x)"]
    prologue = f"""uint offset = (y & 127) % {limits.bits + 1};
                   uint count = (y & 63) % ({limits.bits + 1} - offset);"""
    results = evaluate(device, expected, dtype, prologue=prologue, x=x, y=y, z=z)
    for name, function in expected.items():
        exact = [
            each % 2**limits.bits for each in map(function, x.tolist(), y.tolist(), z.tolist())
        ]
        assert [each % 2**limits.bits for each in results[name].tolist()] == exact, name


def test_dot_products_and_short_multiplies(device):
    x, y = operands(np.uint32, 256)

    def dot(first, second):
        return (x.view(first).astype(int) * y.view(second)).reshape(-1, 4).sum(axis=1)

    expected = {
        "dot(as_uchar4(x), as_char4(y))": dot(np.uint8, np.int8),
        "dot_4x8packed_su_int(x, y)": dot(np.int8, np.uint8),
        "dot_acc_sat(as_uchar4(x), as_uchar4(y), x)": np.minimum(dot("u1", "u1") + x, 2**32 - 1),
        "dot_acc_sat_4x8packed_ss_int(x, y, x)": np.clip(
            dot(np.int8, np.int8) + x.view(np.int32), -(2**31), 2**31 - 1
        ),
        "mad24(x >> 8, y >> 8, x)": (x >> 8) * (y >> 8) + x,
        "upsample((short)x, (ushort)y)": (x << 16 | y & 0xFFFF).view(np.int32),
    }
    for name, result in evaluate(device, expected, np.int64, x=x, y=y).items():
        np.testing.assert_array_equal(result, expected[name], name)


def test_relational_functions(device):
    x, y = operands(np.float32, 1024)
    with np.errstate(invalid="ignore"):
        expected = {
            "isless(x, y)": x < y,
            "isless((float2)x, (float2)y).y": -1 * (x < y),
            "isnotequal(x, y)": x != y,
            "islessgreater(x, y)": (x < y) | (x > y),
            "isunordered((double3)x, (double3)y).z": -1 * (np.isnan(x) | np.isnan(y)),
            "isnormal(x)": np.isfinite(x) & (abs(x) >= 2**-126),
            "isinf(x)": np.isinf(x),
            "signbit(x)": np.signbit(x),
            "any(isnan((float2)(x, y)))": np.isnan(x) | np.isnan(y),
            "all(isfinite((float3)(x, y, 1)))": np.isfinite(x) & np.isfinite(y),
            "select((int2)1, (int2)2, as_int2((float2)(x, y))).x": 1 + np.signbit(x),
            "shuffle((int4)(5, 6, 7, 8), (uint2)as_uint(x)).y": 5 + x.view(np.uint32) % 4,
            "shuffle2((int2)(5, 6), (int2)(7, 8), (uint8)as_uint(y)).s7": 5 + y.view(np.uint32) % 4,
        }
    for name, result in evaluate(device, expected, np.int32, x=x, y=y).items():
        np.testing.assert_array_equal(result, expected[name], name)
