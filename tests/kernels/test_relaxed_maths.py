"""Infinities and NaNs work under options that would let a compiler assume them away."""

import numpy as np
import pyopencl as cl
import pytest

from builtin_checks import REALS, evaluate, special_values

OPTIONS = ["-cl-fast-relaxed-math", "-cl-finite-math-only"]


def pairs(dtype):
    return [each.ravel() for each in np.meshgrid(special_values(dtype), special_values(dtype))]


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("real", REALS)
def test_comparisons_and_classes(device, options, real):
    x, y = pairs(REALS[real])
    with np.errstate(all="ignore"):
        expected = {
            "x == INFINITY": x == np.inf,
            "x > -HUGE_VALF": x > -np.inf,
            "x < HUGE_VAL": x < np.inf,
            "x != x": np.isnan(x),
            "!(x < y)": ~(x < y),
            "isinf(x)": np.isinf(x),
            "isfinite(x * y)": np.isfinite(x * y),
            "isnan(x - x)": ~np.isfinite(x),
            "isnan(x * 0)": ~np.isfinite(x),
            "isunordered(x, y)": np.isnan(x) | np.isnan(y),
            "isnan(x > 0 ? NAN : 1)": x > 0,
            f"fmin(x, ({real})INFINITY) == x": ~np.isnan(x),
            f"fmax(({real})NAN, y) == y": ~np.isnan(y),
        }
    for text, result in evaluate(
        device, expected, np.int32, f"{options} -Werror", x=x, y=y
    ).items():
        np.testing.assert_array_equal(result, expected[text], text)


def test_quicker_functions_at_infinities_and_nans(device):
    x, y = pairs(np.float32)
    with np.errstate(all="ignore"):
        expected = {"exp(x)": np.exp(x), "exp10(x)": 10**x, "log(x)": np.log(x), "x / 3": x / 3}
        expected |= {"sin(x)": np.sin(x), "cos(x)": np.cos(x), "pow(x, y)": x**y}
    for text, result in evaluate(device, expected, np.float32, OPTIONS[0], x=x, y=y).items():
        special = ~np.isfinite(x) | (~np.isfinite(y) & ("y" in text))
        np.testing.assert_array_equal(result[special], expected[text][special], text)


@pytest.mark.parametrize("options", OPTIONS)
def test_arguments_and_results_of_a_saved_binary(device, options):
    source = """
    __attribute__((noinline)) float farthest(void) { return INFINITY; }
    int is_unset(float x) { return isnan(x); }
    kernel void k(global int *out, float limit, float unset) {
        vstore3((int3)(isinf(limit), limit == farthest(), is_unset(unset) + is_unset(NAN)), 0, out);
    }"""
    binary = device.build(source, options).get_info(cl.program_info.BINARIES)[0]
    kernel = cl.Program(device.context, [device.device], [binary]).build().k
    out = np.zeros(3, np.int32)
    device.launch(kernel, 1, 1, out, np.inf, np.nan)
    assert out.tolist() == [1, 1, 2]
