"""Maths functions against extended precision, within the specification's bounds."""

import hashlib
import math
from fractions import Fraction

import numpy as np
import pytest

from builtin_checks import REALS, assert_within, evaluate, operands
from device import OLDER_CPU, OLDEST_CPU

PI = 4 * np.arctan(np.longdouble(1))


def elementwise(function):
    """For functions that only Python has, in double precision."""

    def apply(*values):
        try:
            return function(*map(float, values))
        except ValueError:
            return np.nan
        except OverflowError:
            return math.copysign(np.inf, values[0])

    return np.vectorize(apply, otypes=[np.longdouble])


def sinpi(x):
    r = np.fmod(abs(x), 2)
    folded = np.select([r > 1.5, r > 0.5], [r - 2, 1 - r], r)
    return np.sin(PI * folded) * np.copysign(1, x)


def cospi(x):
    r = np.fmod(abs(x), 2)
    return np.sin(PI * (0.5 - np.minimum(r, 2 - r)))


def powr(x, y):
    one_way_limit = ((y == 0) & ((x == 0) | np.isinf(x))) | ((x == 1) & np.isinf(y))
    return np.where((x < 0) | np.isnan(x) | np.isnan(y) | one_way_limit, np.nan, abs(x) ** y)


def rootn(x, n):
    magnitude = abs(x) ** (1 / n.astype(np.longdouble))
    if_even = np.where((n == 0) | (x < 0), np.nan, magnitude)
    return np.where(n % 2 == 1, np.copysign(magnitude, x), if_even)


def tgamma(x):
    return np.where(x == 0, 1 / x, elementwise(math.gamma)(x))


def fract(x, dtype):
    fraction = np.minimum(x - np.floor(x), np.nextafter(dtype(1), dtype(0)))
    return np.where((x == 0) | np.isinf(x), np.copysign(0, x), fraction)


def specification(x, y, n, dtype):
    """From expression to exact result and bound. Halves meet a bound of 2 throughout."""
    return {
        "acos(x)": (np.arccos(x), 4),
        "acosh(x)": (np.arccosh(x), 4),
        "acospi(x)": (np.arccos(x) / PI, 5),
        "asin(x)": (np.arcsin(x), 4),
        "asinh(x)": (np.arcsinh(x), 4),
        "asinpi(x)": (np.arcsin(x) / PI, 5),
        "atan(x)": (np.arctan(x), 5),
        "atan2(x, y)": (np.arctan2(x, y), 6),
        "atan2pi(x, y)": (np.arctan2(x, y) / PI, 6),
        "atanh(x)": (np.arctanh(x), 5),
        "atanpi(x)": (np.arctan(x) / PI, 5),
        "cbrt(x)": (np.cbrt(x), 2),
        "ceil(x)": (np.ceil(x), 0),
        "cos(x)": (np.cos(x), 4),
        "cosh(x)": (np.cosh(x), 4),
        "cospi(x)": (cospi(x), 4),
        "erf(x)": (elementwise(math.erf)(x), 16),
        "erfc(x)": (elementwise(math.erfc)(x), 16),
        "exp(x)": (np.exp(x), 3),
        "exp2(x)": (np.exp2(x), 3),
        "exp10(x)": (10**x, 3),
        "expm1(x)": (np.expm1(x), 3),
        "fdim(x, y)": (np.where(x <= y, 0, x.astype(dtype) - y.astype(dtype)), 0),
        "floor(x)": (np.floor(x), 0),
        "fmax(x, y) + 0": (np.fmax(x, y) + 0, 0),
        "fmin(x, y) + 0": (np.fmin(x, y) + 0, 0),
        "fmod(x, y)": (np.fmod(x, y), 0),
        "fract(x, &real)": (fract(x, dtype), 1),
        "(fract(x, &real), real)": (np.floor(x), 0),
        "frexp(x, &whole)": (np.frexp(x)[0], 0),
        "(frexp(x, &whole), whole)": (np.where(np.isfinite(x), np.frexp(x)[1], 0), 0),
        "hypot(x, y)": (np.hypot(x, y), 4),
        "ldexp(x, n)": (np.ldexp(x, n), 0.5),
        "log(x)": (np.log(x), 3),
        "log2(x)": (np.log2(x), 3),
        "log10(x)": (np.log10(x), 3),
        "log1p(x)": (np.log1p(x), 2),
        "modf(x, &real)": (np.modf(x)[0], 0),
        "nextafter(x, y) + 0": (np.nextafter(x.astype(dtype), y.astype(dtype)) + 0, 0),
        "pow(x, y)": (x**y, 16),
        "pown(x, n)": (x**n, 16),
        "powr(x, y)": (powr(x, y), 16),
        "remainder(x, y)": (elementwise(math.remainder)(x, y), 0),
        "rint(x)": (np.rint(x), 0),
        "rootn(x, n)": (rootn(x, n), 16),
        "round(x)": (np.copysign(np.floor(abs(x) + 0.5), x), 0),
        "rsqrt(x)": (1 / np.sqrt(x), 2),
        "sin(x)": (np.sin(x), 4),
        "(sincos(x, &real), real)": (np.cos(x), 4),
        "sinh(x)": (np.sinh(x), 4),
        "sinpi(x)": (sinpi(x), 4),
        "sqrt(x)": (np.sqrt(x), 0.5),
        "tan(x)": (np.tan(x), 5),
        "tanh(x)": (np.tanh(x), 5),
        "tanpi(x)": (sinpi(x) / cospi(x), 6),
        "tgamma(x)": (tgamma(x), 16),
    }


def check_accuracy(device, real):
    """Returns a digest of the results, in which all NaNs are alike."""
    dtype = REALS[real]
    x, y = operands(dtype)
    n = np.resize(np.array([*range(-9, 12), -200, 155], np.int32), len(x))
    with np.errstate(all="ignore"):
        expected = specification(x.astype(np.longdouble), y.astype(np.longdouble), n, dtype)
    prologue = f"{real} real; int whole;"
    results = evaluate(device, expected, dtype, prologue=prologue, x=x, y=y, n=n)
    for name, (exact, bound) in expected.items():
        allowed = min(bound, 2) if real == "half" else bound
        assert_within(name, results[name], exact, allowed, x, y, n)
    table = np.array(list(results.values()))
    return hashlib.sha256(np.where(np.isnan(table), np.nan, table).tobytes()).hexdigest()


def check_accuracy_with(python, real, **settings):
    script = f"""
        import device, test_builtin_maths
        print(test_builtin_maths.check_accuracy(device.Device(), {real!r}))"""
    return python(script, env=settings).stdout.strip()


@pytest.mark.parametrize("real", REALS)
def test_accuracy(device, real):
    check_accuracy(device, real)


@pytest.mark.parametrize(("cpu", "real"), [(OLDER_CPU, "double"), (OLDEST_CPU, "half")])
def test_accuracy_on_older_processors(python, cpu, real):
    check_accuracy_with(python, real, LANEWISE_CPU=cpu)


def test_one_lane_gives_the_same_bits(device, python):
    assert check_accuracy_with(python, "float", LANEWISE_LANES=1) == check_accuracy(device, "float")


def test_vectors_within_a_work_item_give_the_same_bits(python):
    script = """
        import numpy as np
        from device import Device

        source = '''kernel void k(global float *a, global float8 *b, int n) {
            for (int i = 0; i < n; i++) a[i] = exp(a[i]) + log(a[i]) * rsqrt(a[i]);
            *b = exp2(*b) + pow(*b, *b);
        }'''
        a, b = np.random.default_rng(1).uniform(0, 9, (2, 203)).astype(np.float32)
        Device().launch(source, 1, None, a, b, len(a))
        print(a.tobytes(), b.tobytes())
    """
    tuned = python(script, env={"LANEWISE_EFFORT": "tuned", "LANEWISE_PLAN": 1})
    assert tuned.stdout == python(script, env={"LANEWISE_LANES": 1}).stdout


def test_float_exp10_leaves_room_for_a_rounded_argument(device):
    x = np.linspace(-4, 4, 4001, dtype=np.float32)
    (result,) = evaluate(device, ["exp10(x)"], np.float32, x=x).values()
    assert_within("exp10(x)", result, 10 ** x.astype(np.longdouble), 1.25, x)


def test_results_that_users_expect_to_be_exact(device):
    x = np.arange(1, 11, dtype=np.float32)
    exact = {
        "cbrt(x * x * x)": x,
        "cos(x - x)": x**0,
        "exp(x - x)": x**0,
        "exp2(x)": 2**x,
        "log(x / x)": 0 * x,
        "log2(exp2(-x))": -x,
        "pow(x, 2)": x * x,
        "pow(2, x)": 2**x,
        "pown(-x, 3)": -(x**3),
        "rsqrt(exp2(2 * x))": 2**-x,
    }
    for name, result in evaluate(device, exact, np.float32, x=x).items():
        np.testing.assert_array_equal(result, exact[name], name)


def test_exact_functions_when_denormals_are_flushed(device):
    x = np.array([float.fromhex("0x1.5a38ep51"), 1.5 * 2**-140], np.float32)
    y = np.full(2, float.fromhex("0x1.54a14cp-126"), np.float32)
    names = ["fmod(x, y)", "nextafter(x, 1.0f)", "frexp(x, &whole)", "cbrt(x)"]
    results = evaluate(device, names, np.float32, "-cl-denorms-are-zero", "int whole;", x=x, y=y)
    assert results["fmod(x, y)"][0] == np.fmod(x, y)[0]
    assert results["nextafter(x, 1.0f)"][1] == np.nextafter(x[1], np.float32(1))
    assert results["frexp(x, &whole)"][1] == 0.75
    assert results["cbrt(x)"][1] == 0


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_no_flushed_operand_comes_back_as_a_result(device, dtype):
    tiny = np.finfo(dtype).tiny / 4
    x, y = np.array([[tiny, 0, -tiny, 0, tiny], [0, tiny, 0, -tiny, -tiny]], dtype)
    names = ["fmin(x, y)", "fmax(x, y)", "minmag(x, y)", "maxmag(x, y)", "remainder(x, y + 1)"]
    for name, result in evaluate(device, names, dtype, "-cl-denorms-are-zero", x=x, y=y).items():
        assert not result.any(), name


def test_remquo_rounds_its_quotient_by_a_remainder_that_is_flushed(device):
    tiny = float(np.finfo(np.float32).tiny)
    x = np.array([2.125 * tiny, 3.375 * tiny, 3e38], np.float32)
    y = np.full(3, 1.25 * tiny, np.float32)
    name = "(remquo(x, y, &quotient), quotient)"
    result = evaluate(device, [name], np.int32, "-cl-denorms-are-zero", "int quotient;", x=x, y=y)
    exact = [round(Fraction(float(each)) / Fraction(1.25 * tiny)) % 128 for each in x]
    assert result[name].tolist() == exact


def test_lgamma_and_its_sign(device):
    x = np.concatenate([np.linspace(-30.05, 30.05, 200), [1e-300, 1, 2, 1e300]])
    names = ["lgamma(x)", "(lgamma_r(x, &sign), sign)"]
    logarithm, sign = evaluate(device, names, np.float64, prologue="int sign;", x=x).values()
    np.testing.assert_allclose(logarithm, [math.lgamma(each) for each in x], 1e-14, 1e-14)
    np.testing.assert_array_equal(sign, np.where((x < 0) & (np.floor(x) % 2 == 1), -1, 1))


def test_remquo_keeps_seven_bits_of_a_long_quotient(device):
    x = np.array([7, -7, 1e10, 3e38, 5, 1e30], np.float32)
    y = np.array([2, 2, 3, 7, -2, 11], np.float32)
    name = "(remquo(x, y, &quotient), quotient)"
    result = evaluate(device, [name], np.int32, prologue="int quotient;", x=x, y=y)[name]
    for a, b, actual in zip(map(int, x), map(int, y), result, strict=True):
        quotient = (a - int(math.remainder(a, b))) // b
        assert actual == math.copysign(abs(quotient) % 128, quotient)


@pytest.mark.parametrize(
    ("prefix", "options"), [("native_", ""), ("half_", ""), ("", "-cl-fast-relaxed-math")]
)
def test_approximate_functions_stay_close(device, prefix, options):
    x = np.linspace(0.01, 7, 512, dtype=np.float32)
    exact = x.astype(float)
    expected = {
        f"{prefix}cos(x)": np.cos(exact),
        f"{prefix}exp(-x)": np.exp(-exact),
        f"{prefix}exp10(-x)": 10**-exact,
        f"{prefix}log(x)": np.log(exact),
        f"{prefix}powr(x, 0.4f)": exact**0.4,
        f"{prefix}rsqrt(x)": exact**-0.5,
        f"{prefix}sin(x)": np.sin(exact),
        "pow(-x, 5) / pow(x, 4)": -exact,
    }
    for name, result in evaluate(device, expected, np.float32, options, x=x).items():
        np.testing.assert_allclose(result, expected[name], 2e-6, 2e-7, err_msg=name)


def test_approximate_sines_of_huge_angles_stay_in_range(device):
    x = np.float32(1.7) ** np.arange(160, dtype=np.float32)
    names = ["half_sin(x)", "half_cos(x)", "native_sin(x)", "native_cos(x)"]
    for name, result in evaluate(device, names, np.float32, x=x).items():
        assert abs(result).max() <= 1.000001, name


def test_geometry_survives_overflow_and_underflow(device):
    x = np.array([1, 1e20, 1e35, 1e-30, 2**-140, 0, np.inf], np.float32)
    expected = {
        "length(v)": 7 * x,
        "distance(v.xy, (float2)(0, -x))": np.where(np.isinf(x), np.inf, np.sqrt(20) * x),
        "normalize(v).z": [6 / 7] * 5 + [0, 3**-0.5],
        "normalize((float2)(x, 0x1p-30f)).y": 2**-30 / np.hypot(x.astype(float), 2**-30),
        "dot(v, (float3)(1, 2, 3))": 26 * x,
    }
    prologue = "float3 v = x * (float3)(2, 3, 6);"
    for name, result in evaluate(device, expected, np.float32, prologue=prologue, x=x).items():
        np.testing.assert_allclose(result, expected[name], 1e-6, 2**-149, err_msg=name)


def test_vector_overloads_with_scalar_operands_and_second_results(device):
    source = """#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global float4 *x, global half3 *whole, global int4 *exponents) {
        x[1] = clamp(x[0], -1.0f, 2.0f);
        x[2] = step(0.0f, x[0]);
        x[3] = frexp(ldexp(x[0], 1), exponents);
        x[4].xyz = convert_float3(modf(convert_half3(x[0].xyz), whole));
        x[5] = cross(x[0], (float4)(0, 0, 1, 9));
    }"""
    x = np.zeros((6, 4), np.float32)
    x[0] = [-2.5, 0.75, 3.25, 8]
    whole, exponents = np.zeros(4, np.float16), np.zeros(4, np.int32)
    device.launch(source, 1, None, x, whole, exponents)
    assert x[1].tolist() == [-1, 0.75, 2, 2]
    assert x[2].tolist() == [0, 1, 1, 1]
    assert (x[3] * 2.0**exponents).tolist() == [-5, 1.5, 6.5, 16]
    assert (x[4, :3].tolist(), whole[:3].tolist()) == ([-0.5, 0.75, 0.25], [-2, 0, 3])
    assert x[5].tolist() == [0.75, 2.5, 0, 0]
