"""Integer division goes through floats, and must be exact in every rounding mode."""

import numpy as np
import pytest

from builtin_checks import INTEGERS, evaluate, operands, special_values

COUNT = 2048
RUN = 32


def divided(x, y):
    """As in C, in Python's unbounded integers."""
    x, y = x.astype(object), y.astype(object)
    quotient = abs(x) // abs(y) * np.where((x < 0) != (y < 0), -1, 1)
    return quotient, x - quotient * y


def wrapped(values, dtype):
    return (values % 2**64).astype(np.uint64).astype(dtype)


def beside_multiples(x, y):
    """Moves most of x to where a quotient changes, so that the least error shows."""
    nudged = divided(x, y)[0] * y.astype(object) + np.resize([0, 1, -1], COUNT)
    return np.where(np.arange(COUNT) % 5 == 0, x, wrapped(nudged, x.dtype))


@pytest.mark.parametrize("mode", ["nearest", "up", "down"])
@pytest.mark.parametrize("dtype", INTEGERS.values())
def test_quotients_and_remainders(device, dtype, mode):
    x, y = operands(dtype, COUNT)
    y[y == 0] = 3
    special, large = special_values(dtype), np.iinfo(dtype).max // 1000 + 5
    uniform = np.repeat(np.append(special[special != 0], y[::-1])[: COUNT // RUN], RUN)
    divisors = {
        "y": y,
        f"uniforms[get_group_id(0) * {RUN}]": uniform,
        "7": np.full(COUNT, 7, dtype),
        str(large): np.full(COUNT, large, dtype),
    }
    dividends = {f"x{n}": beside_multiples(x, each) for n, each in enumerate(divisors.values())}
    expected = {}
    for (name, dividend), (text, divisor) in zip(dividends.items(), divisors.items(), strict=True):
        expected[f"{name} / {text}"], expected[f"{name} % {text}"] = divided(dividend, divisor)
    options = f"-lanewise-round={mode}"
    results = evaluate(
        device, expected, dtype, options, local=RUN, y=y, uniform=uniform, **dividends
    )
    for name, exact in expected.items():
        np.testing.assert_array_equal(results[name], wrapped(exact, dtype), name)


def test_products_modulo_a_large_constant(device):
    """Known bits show that one estimate of the quotient is enough."""
    modulus = 2**31 - 1
    x, y = operands(np.uint32, COUNT)
    x[::2] = modulus
    name = f"(ulong)x * y % {modulus}"
    exact = x.astype(object) * y.astype(object) % modulus
    np.testing.assert_array_equal(evaluate(device, [name], np.uint64, x=x, y=y)[name], exact)
