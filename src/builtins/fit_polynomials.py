"""Prints maths/polynomials.h: minimax fits by Remez's exchange algorithm. Needs mpmath.

python3 fit_polynomials.py | clang-format-22 > maths/polynomials.h
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby

import mpmath as mp

mp.mp.dps = 60
GRID_POINTS = 600
EXCHANGES = 6
PRECISION = {"float": 24, "double": 53}


@dataclass(frozen=True)
class Fit:
    """`weight` turns an error of the polynomial into the error of the function that uses it."""

    name: str
    identity: str
    value: Callable[[mp.mpf], mp.mpf]
    weight: Callable[[mp.mpf], mp.mpf]
    interval: tuple[float, float]
    terms: dict[str, int]


def exponential(name: str, base: str, log_base: mp.mpf, float_terms: int = 5) -> Fit:
    reach = 0.3469 / float(log_base)
    return Fit(
        name,
        f"{base}^x = 1 + x P(x)",
        lambda x: mp.expm1(x * log_base) / x,
        lambda x: abs(x) / mp.exp(x * log_base),
        (-reach, reach),
        {"float": float_terms, "double": 11},
    )


def odd(
    name: str, function: Callable[[mp.mpf], mp.mpf], reach: float, terms: dict[str, int]
) -> Fit:
    return Fit(
        name,
        f"{function.__name__}(r) = r + r x P(x) with x = r^2",
        lambda x: (function(mp.sqrt(x)) / mp.sqrt(x) - 1) / x,
        lambda x: x * mp.sqrt(x) / function(mp.sqrt(x)),
        (0, reach**2),
        terms,
    )


def cosine(name: str, reach: float, terms: dict[str, int]) -> Fit:
    identity = "cos(r) = 1 + x P(x) with x = r^2"
    return Fit(
        name, identity, lambda x: (mp.cos(mp.sqrt(x)) - 1) / x, lambda x: x, (0, reach**2), terms
    )


def erf_exponent(reach: float, terms: dict[str, int]) -> Fit:
    return Fit(
        "erfExponent",
        "erf(x) = 1 - e^(x P(x))",
        lambda x: mp.log(mp.erfc(x)) / x,
        lambda x: x * mp.erfc(x) / mp.erf(x),
        (0, reach),
        terms,
    )


def erfc_factor(reach: float, terms: dict[str, int]) -> Fit:
    def factor(x: mp.mpf) -> mp.mpf:
        a = 4 * (1 + x) / (1 - x)
        return (1 + 2 * a) * mp.exp(a * a) * mp.erfc(a)

    identity = "erfc(a) = e^(-a^2) P(x) / (1 + 2a) with x = (a - 4) / (a + 4)"
    interval = (-1, (reach - 4) / (reach + 4))
    return Fit("erfcFactor", identity, factor, lambda x: 1 / factor(x), interval, terms)


def stirling_remainder(x: mp.mpf) -> mp.mpf:
    a = 1 / mp.sqrt(x)
    return a * (mp.loggamma(a) - (a - 0.5) * mp.log(a) + a - mp.log(2 * mp.pi) / 2)


def fits() -> Iterator[Fit]:
    yield exponential("expTail", "e", mp.mpf(1))
    yield exponential("exp2Tail", "2", mp.log(2))
    # A term more than the bound needs: piglit spends most of it on rounding its arguments.
    yield exponential("exp10Tail", "10", mp.log(10), float_terms=6)
    yield Fit(
        "expm1Tail",
        "e^x - 1 = x + x^2 P(x)",
        lambda x: (mp.expm1(x) - x) / x**2,
        lambda x: x**2 / abs(mp.expm1(x)),
        (-0.3469, 0.3469),
        {"float": 5, "double": 11},
    )
    yield Fit(
        "logTail",
        "log(1 + x) = x + x^2 P(x)",
        lambda x: (mp.log1p(x) - x) / x**2,
        lambda x: x**2 / abs(mp.log1p(x)),
        (-0.25, 0.5),
        {"float": 8},
    )
    yield odd("atanhTail", mp.atanh, 0.2, {"float": 4, "double": 7})
    yield Fit(
        "atanhFarTail",
        "atanh(r) = r + r x / 3 + r x^2 P(x) with x = r^2",
        lambda x: (mp.atanh(mp.sqrt(x)) / mp.sqrt(x) - 1 - x / 3) / x**2,
        lambda x: x**2,
        (0, 0.04),
        {"double": 8},
    )
    # Rounding in the argument reduction can overshoot pi/4 a little.
    yield odd("sinTail", mp.sin, 0.815, {"float": 3})
    yield odd("sinTail", mp.sin, 0.786, {"double": 6})
    yield cosine("cosTail", 0.815, {"float": 4})
    yield cosine("cosTail", 0.786, {"double": 7})
    yield odd("wideSinTail", mp.sin, 1.58, {"float": 4})
    yield cosine("wideCosTail", 1.58, {"float": 4})
    yield odd("atanTail", mp.atan, 1, {"float": 8, "double": 20})
    yield odd("asinTail", mp.asin, 0.5, {"float": 5, "double": 12})
    yield odd("sinhTail", mp.sinh, 1, {"float": 3, "double": 7})
    yield erf_exponent(4, {"float": 8})
    yield erf_exponent(6, {"double": 24})
    yield erfc_factor(10.3, {"float": 10})
    yield erfc_factor(27.4, {"double": 22})
    yield Fit(
        "cbrtEstimate",
        "cbrt(x) = P(x)",
        mp.cbrt,
        lambda x: 1 / mp.cbrt(x),
        (0.375, 3),
        {"float": 5, "double": 5},
    )
    yield Fit(
        "gammaTail",
        "1 / gamma(1 + x) = 1 + x P(x)",
        lambda x: (mp.rgamma(1 + x) - 1) / x,
        lambda _: mp.mpf(1),
        (-0.5, 0.5),
        {"float": 8, "double": 15},
    )
    yield Fit(
        "stirlingTail",
        "log(gamma(a)) = (a - 1/2) log(a) - a + log(2 pi) / 2 + P(x) / a with x = 1 / a^2",
        stirling_remainder,
        mp.sqrt,
        (0, 1 / 64),
        {"float": 2, "double": 6},
    )


def remez(fit: Fit, terms: int) -> tuple[list[mp.mpf], mp.mpf]:
    """The coefficients, lowest power first, and the largest weighted error."""
    low, high = fit.interval
    nodes = (mp.cospi((mp.mpf(index) + 0.5) / GRID_POINTS) for index in range(GRID_POINTS))
    grid = [
        (x, fit.value(x), fit.weight(x))
        for x in (low + (high - low) * (1 - node) / 2 for node in nodes)
    ]
    reference = [(2 * index + 1) * GRID_POINTS // (2 * terms + 2) for index in range(terms + 1)]
    for _ in range(EXCHANGES):
        points = [grid[index] for index in reference]
        rows = [
            [x**power for power in range(terms)] + [(-1) ** row / weight]
            for row, (x, _, weight) in enumerate(points)
        ]
        coefficients = list(mp.lu_solve(rows, [value for _, value, _ in points]))[:terms]
        errors = [(mp.polyval(coefficients[::-1], x) - value) * weight for x, value, weight in grid]
        runs = groupby(enumerate(errors), key=lambda error: error[1] > 0)
        reference = [max(run, key=lambda error: abs(error[1]))[0] for _, run in runs][: terms + 1]
    return coefficients, max(abs(error) for error in errors)


def literal(value: mp.mpf, real: str) -> str:
    with mp.workprec(PRECISION[real]):
        digits, exponent = float(+value).hex().split("p")
    return f"{digits.rstrip('0')}p{exponent}{'f' if real == 'float' else ''}"


def main() -> None:
    print("// Written by fit_polynomials.py. Errors are those of the fit, before any rounding.")
    print('#pragma once\n\n#include "builtins/maths/real.h"\n\nnamespace lanewise {')
    for fit in fits():
        for real, terms in fit.terms.items():
            coefficients, error = remez(fit, terms)
            low, high = fit.interval
            print(
                f"\n/// {fit.identity}, for x in [{low:.3g}, {high:.3g}]; error {float(error):.1e}."
            )
            literals = ", ".join(literal(each, real) for each in coefficients)
            print(f"inline {real} {fit.name}({real} x) {{ return polynomial(x, {literals}); }}")
    print("\n} // namespace lanewise")


if __name__ == "__main__":
    main()
