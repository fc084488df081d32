"""The overloads of each built-in function that only computes give the same bits through our SPIR-V.

Each type is tried as a scalar and at one width. OVERLOAD_WIDTHS="2 3 4 8 16" tries more.
"""

import os

import numpy as np
import pytest

from builtin_checks import HALF_PRAGMA, INTEGERS, REALS, TYPES, operands
from device import SpirvDevice

COUNT = 1024
WIDTHS = dict(zip(TYPES, [16, 3, 8, 2, 3, 4, 2, 3, 4, 3, 2], strict=True))
SIGNED = {1: "char", 2: "short", 4: "int", 8: "long"}
MODES = ["", "_rte", "_rtz", "_rtp", "_rtn"]


def calls(names, *shapes):
    return [f"{name}({shape})" for name in names.split() for shape in shapes]


def on_integers(name, width):
    found = calls("abs clz ctz popcount", "x")
    found += calls("abs_diff add_sat hadd rhadd mul_hi rotate sub_sat", "x, y")
    found += calls("mad_hi mad_sat", "x, y, x") + calls("bitfield_insert", "x, y, 2, 5")
    found += calls("bitfield_extract_signed bitfield_extract_unsigned", "x, 2, 5")
    if name[0] != "u":
        found += calls("any all", "x")
    if "long" not in name:
        found += calls("upsample", f"x, as_u{name.lstrip('u')}{width}(y)")
    if "int" in name:
        found += ["mul24(x >> 8, y >> 8)", "mad24(x >> 8, y >> 8, x)"]
    return found


def on_reals(name, width):
    found = calls(
        """acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi degrees erf
        erfc exp exp2 exp10 expm1 fabs floor ilogb lgamma log log2 log10 log1p logb radians rint round
        rsqrt sign sin sinh sinpi sqrt tan tanh tanpi tgamma trunc isfinite isinf isnan isnormal
        signbit""",
        "x",
    )
    found += calls(
        """atan2 atan2pi copysign fdim fmod hypot maxmag minmag nextafter pow powr remainder isequal
        isnotequal isgreater isgreaterequal isless islessequal islessgreater isordered isunordered""",
        "x, y",
    )
    found += calls("fma mad", "x, y, x") + calls("fmax fmin", "x, y", "x, s") + ["nan(u)"]
    found += calls("step", "x, y", "s, y") + calls("mix", "x, y, y", "x, y, s")
    found += calls("smoothstep", "x, y, x * y", "s, s + s, x")
    found += calls("ldexp", "x, n", "x, 3") + calls("pown rootn", "x, n")
    for each in calls("fract modf sincos", "x, &real"):
        found += [each, f"({each}, real)"]
    for each in [*calls("frexp lgamma_r", "x, &whole"), "remquo(x, y, &whole)"]:
        found += [each, f"({each}, whole)"]
    if name == "float":
        for prefix in ("half_", "native_"):
            unary = "cos exp exp2 exp10 log log2 log10 recip rsqrt sin sqrt tan"
            found += [prefix + each for each in calls(unary, "x") + calls("divide powr", "x, y")]
    if width in ("", "2", "3", "4"):
        geometry = calls("length normalize", "x") + calls("distance", "x, y")
        found += [*geometry, "dot(x, y)"] + ["cross(x, y)"] * (width in ("3", "4"))
        found += [f"fast_{each}" for each in geometry if name == "float"]
    return found


def expressions(name, width):
    found = (on_reals if name in REALS else on_integers)(name, width)
    found += calls("min max", "a, b", "a, c") + ["bitselect(x, y, x)"]
    found += calls("clamp", "a, min(a, b), b", "a, c, c") + calls("select", "x, y, u", "x, y, m")
    if width not in ("", "3"):
        found += ["shuffle(x, u)", "shuffle2(x, y, u)"]
    for target in TYPES:
        # A float that is out of range has no defined result without saturation.
        kinds = [""] if target in REALS else ["_sat"] if name in REALS else ["", "_sat"]
        modes = MODES if name in REALS or target in REALS else ["", "_rtp"]
        found += [f"convert_{target}{width}{kind}{mode}(x)" for kind in kinds for mode in modes]
    if name in REALS:
        found += [f"convert_int{width}{mode}(fmin(fabs(x), 99))" for mode in MODES]
    if name in ("float", "double"):
        for form in ["", "a"] if width else [""]:
            stores = [f"vstore{form}_half{width}{mode}(x, 1, halves)" for mode in MODES]
            found += [f"({store}, vload{form}_half{width}(1, halves))" for store in stores]
    if width:
        found += [f"(vstore{width}(y, 1, cells), vload{width}(1, cells))"]
    return found


def source_of(name, width, computed):
    """Each result has a slot of 128 bytes. A NaN becomes 7, since its bits are open."""
    signed = SIGNED[np.dtype(TYPES[name]).itemsize]
    lanes = int(width or 1)
    load = f"vload{width}(i, {{}})" if width else "{}[i]"
    stores = "\n".join(f"PUT({row}, {each})" for row, each in enumerate(computed))
    return f"""{HALF_PRAGMA}
    #define PUT(row, value) {{ __auto_type v = value; \\
        global char *slot = (global char *)(out + 16 * (row * {COUNT // lanes} + i)); \\
        *(global __typeof__((0, v)) *)slot = v == v ? v : (__typeof__((0, v)))7; \\
        for (int pad = sizeof v / 4 * 3; {lanes} == 3 && vec_step(v) == 4 && pad < sizeof v; pad++) \\
            slot[pad] = 0; }}
    // NaNs and the signs of zeros leave min() and max() open.
    #define ORDERED(v, T) (v == v && v != (T)0 ? v : (T)1)
    kernel void k(global {name} *xs, global {name} *ys, global long *out, global long *room) {{
        size_t i = get_global_id(0);
        {name}{width} x = {load.format("xs")}, y = {load.format("ys")}, real;
        {name} s = ys[i], c = ORDERED(s, {name});
        {name}{width} a = ORDERED(x, {name}{width}), b = ORDERED(y, {name}{width});
        {signed}{width} m = as_{signed}{width}(y);
        u{signed}{width} u = as_u{signed}{width}(y);
        int{width} n = convert_int{width}(m) % 9, whole;
        global half *halves = (global half *)(room + 32 * i);
        global {name} *cells = (global {name} *)halves;
        {stores}
    }}"""


@pytest.mark.parametrize(
    ("name", "width"),
    [
        (name, width)
        for name in INTEGERS | REALS
        for width in ["", *os.environ.get("OVERLOAD_WIDTHS", str(WIDTHS[name])).split()]
    ],
)
def test_overloads(device, build_dir, name, width):
    computed = expressions(name, width)
    source = source_of(name, width, computed)
    module = SpirvDevice(build_dir / "bin/lanewise")
    items = COUNT // int(width or 1)
    results = np.zeros((2, len(computed), items, 16), np.int64)
    kernels = [
        device.kernel(source, options="-cl-std=CL3.0 -w"),
        module.kernel_of_module(source, "-cl-std=CL3.0 -w"),
    ]
    for runner, kernel, out in zip([device, module], kernels, results, strict=True):
        runner.launch(
            kernel, items, None, *operands(TYPES[name], COUNT), out, np.zeros(32 * items, np.int64)
        )
    assert results[0].any(axis=(1, 2)).mean() > 0.9
    assert [
        each
        for each, differs in zip(computed, (results[0] != results[1]).any(axis=(1, 2)), strict=True)
        if differs
    ] == []
