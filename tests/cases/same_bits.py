"""Variants give the same bits. OpenCL does not fix these results, so only constancy is asked."""

from collections.abc import Callable

import numpy as np

from harness import finish, ints, kernel, launch, spawn

_VARIANTS = [
    {"LANEWISE_EFFORT": "quick"},
    {"LANEWISE_EFFORT": "tuned", "LANEWISE_PLAN": "0"},
    {"LANEWISE_EFFORT": "tuned", "LANEWISE_PLAN": "1"},
]


def _prints_the_same(function: Callable[[], None]) -> None:
    quick, tuned, scalar = (finish(spawn(function, **env)).strip() for env in _VARIANTS)
    assert quick and quick == tuned == scalar, f"quick: {quick}, tuned: {tuned}, scalar: {scalar}"


def _print_casts() -> None:
    out = ints(64)
    launch(
        "kernel void k(global const float *x, global int *o) { o[get_global_id(0)] = (uchar)x[get_global_id(0)]; }",
        64,
        None,
        np.resize(np.float32([300.5, -5.5, 256.2, 100]), 64),
        out,
    )
    print(out[:4])


def float_cast_to_uchar() -> None:
    """An out-of-range cast, whose result is the implementation's to define, is the same in vector and scalar code."""
    _prints_the_same(_print_casts)


def _print_product(expression: str, options: str, x: float, n: int) -> None:
    source = f"""
    kernel void k(global const float *x, int n, global float *o) {{
        float a = x[get_global_id(0)];
        for (int i = 1; i < n; i++) a += x[i];
        o[get_global_id(0)] = {expression};
    }}"""
    out = ints(256)
    launch(kernel(source, options), 256, None, np.full(256, x, np.float32), n, out)
    print(np.unique(out))


def _print_relaxed() -> None:
    _print_product("atan2(a * n, -1.0f)", "-cl-fast-relaxed-math", -2, 0)


def relaxed_maths_with_a_known_argument() -> None:
    """Under -cl-fast-relaxed-math, a product with an integer argument does not change once the kernel is tuned."""
    _prints_the_same(_print_relaxed)


def _print_flushed() -> None:
    _print_product("a * n", "-cl-denorms-are-zero", 1e-40, 1)


def flushed_denormals_with_a_known_argument() -> None:
    """Under -cl-denorms-are-zero, a denormal times an argument of 1 does not change once the kernel is tuned."""
    _prints_the_same(_print_flushed)
