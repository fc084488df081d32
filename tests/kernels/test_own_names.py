"""A program's own functions, variables and macros that are named like built-in functions."""

import numpy as np
import pyopencl as cl
import pytest

OVERLOADABLE = "__attribute__((overloadable))"
SPECIFIERS = ["", "static", "inline", "static inline"]


def values_of(device, source, *expressions, options=""):
    """`source` precedes the kernel, or surrounds it if it has the word KERNEL."""
    stores = "".join(f"out[{place}] = {text};" for place, text in enumerate(expressions))
    kernel = f"kernel void k(global float *out) {{ {stores} }}"
    source = source.replace("KERNEL", kernel) if "KERNEL" in source else f"{source}\n{kernel}"
    out = np.zeros(len(expressions), np.float32)
    device.launch(source, 1, 1, out, options=options)
    return list(out)


@pytest.mark.parametrize("attribute", ["", OVERLOADABLE])
@pytest.mark.parametrize("specifier", SPECIFIERS)
@pytest.mark.parametrize(
    "layout",
    ["{0} {{ return 77; }}", "{0}; KERNEL {0} {{ return 77; }}", "{0}; {0} {{ return 77; }}"],
)
@pytest.mark.parametrize(("second", "argument"), [("uint", "2u"), ("int", "2")])
def test_builtin_overloads_stay(device, attribute, specifier, layout, second, argument):
    source = layout.format(f"{specifier} {attribute} int min(int a, {second} b)")
    calls = f"min(1, {argument})", "min(2.5f, 5.5f)", "min((float2)(1.5f), 0.5f).y", "min(3u, 4u)"
    assert values_of(device, source, *calls) == [77, 2.5, 0.5, 3]


@pytest.mark.parametrize("options", ["", "-cl-std=CL3.0", "-g -cl-opt-disable"])
def test_own_overloads_are_built_on_the_builtin_ones(device, options):
    source = f"""
        typedef struct {{ float x, y; }} Pair;
        float before(void) {{ return fabs(-1.5f) + sqrt(4.0f); }}
        {OVERLOADABLE} float fabs(Pair p) {{ return fabs(p.x) + fabs(p.y); }}
        {OVERLOADABLE} float fabs(Pair p, Pair q) {{ return fabs(p) + fabs(q); }}
        {OVERLOADABLE} float sqrt(float x) {{ return -sqrt((float2)x).x; }}
        size_t get_global_id(void) {{ return get_global_id(0) + 9; }}
        kernel void dot(global float *v) {{ *v = dot((float2)(1, 2), (float2)(3, 4)); }}
        constant Pair pair = {{-0.25f, 2}};"""
    calls = (
        "before()",
        "fabs(pair, pair)",
        "sqrt(9.0f)",
        "get_global_id()",
        "(dot(out + 4), out[4])",
    )
    assert values_of(device, source, *calls, options=options) == [3.5, 4.5, -3, 9, 11]


def test_a_call_that_fits_both_equally_is_the_programs(device):
    source = "static uint rotate(uint x, uint by) { return x + by; }"
    many = "+".join(["rotate(1u, 2)"] * 120)
    calls = "rotate(rotate(1u, 2), 3)", many, "rotate(1UL, 40UL)", "rotate(1, 4)"
    assert values_of(device, source, *calls, options="-Werror") == [6, 360, 2**40, 16]


def test_an_ambiguous_call_does_not_truncate_floats(device):
    with pytest.raises(cl.Error) as caught:
        values_of(device, "int min(int a, uint b) { return 0; }", "min(1.5f, 2.5)")
    assert "call to 'min' is ambiguous" in caught.value.__notes__[0]


@pytest.mark.parametrize("attribute", ["", OVERLOADABLE])
def test_a_prototype_alone_means_the_builtin(device, attribute):
    source = f"""float early(void) {{ return sqrt(16.0f); }}
        {attribute} float sqrt(float);
        float inner(void) {{ {attribute} float floor(float); return floor(1.5f) + floor(2.5); }}"""
    assert values_of(device, source, "early()", "sqrt(2.25f)", "inner()") == [4, 1.5, 3]


def test_the_library_does_not_call_a_replacement(device):
    source = f"""{OVERLOADABLE} size_t get_local_size(uint axis) {{ return 1000; }}
        kernel void k(global int *v) {{
            local int tile[8];
            event_t copy = async_work_group_copy(tile, v, 8, 0);
            wait_group_events(1, &copy);
            v[get_local_id(0)] = tile[7 - get_local_id(0)] + get_local_size(0);
        }}"""
    values = np.arange(8, dtype=np.int32)
    device.launch(source, 2, 2, values)
    assert list(values[:2]) == [1007, 1006]


@pytest.mark.filterwarnings("ignore:Pre-build attribute access")
@pytest.mark.parametrize("attribute", ["", OVERLOADABLE])
def test_a_replacement_serves_only_the_parts_that_declare_it(device, attribute):
    own = f"{attribute} float fmin(float a, float b)"
    sources = [
        own + " { return 77; }",
        own + "; float declares(void) { return fmin(1.0f, 2.0f) + fmin(0.5, 2.0); }",
        """float declares(void);
        kernel void k(global float *out) { out[0] = declares(); out[1] = fmin(1.5f, 2.0f); }""",
    ]
    parts = [cl.Program(device.context, source).compile() for source in sources]
    library = cl.link_program(device.context, parts[1:], "-create-library")
    out = np.zeros(2, np.float32)
    device.launch(cl.link_program(device.context, [library, parts[0]]).k, 1, 1, out)
    assert list(out) == [77.5, 1.5]


@pytest.mark.parametrize(
    "name",
    ["get_local_thread_id", "get_stage_in_grid_size", "get_sync_buffer", "grid_barrier", "step"],
)
@pytest.mark.parametrize(
    ("source", "use", "options"),
    [
        ("float {}() {{ return 7; }}", "{}()", ""),
        ("float {0}(uint); KERNEL float {0}(uint n) {{ return n; }}", "{}(7)", ""),
        (f"static {OVERLOADABLE} float {{}}(void) {{{{ return 7; }}}}", "{}()", ""),
        ("constant int {} = 7;", "{}", ""),
        ("typedef int {};", "({})7.5f", ""),
        ("enum {{ {} = 7 }};", "{}", ""),
        ("#define {}() 7", "{}()", ""),
        ("", "{}", "-D{}=7"),
        ("", "{}(3, 4)", "-D{}(a,b)=a+b"),
    ],
)
def test_names_are_free(device, name, source, use, options):
    source, use, options = (text.format(name) for text in (source, use, options))
    others = "get_stage_in_grid_origin(0) + 1"
    assert values_of(device, source, use, others, options=options + " -Werror") == [7, 1]
