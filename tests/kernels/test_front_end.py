"""Build options, diagnostics, linking and the limits of the compiler."""

import numpy as np
import pyopencl as cl
import pytest


def value_of(device, expression, options="", prelude="", dtype=np.int32):
    name = {np.int32: "int", np.float32: "float", np.float64: "double"}[dtype]
    out = np.zeros(1, dtype)
    source = f"{prelude}\nkernel void k(global {name} *out) {{ *out = {expression}; }}"
    device.launch(source, 1, 1, out, options=options)
    return out[0]


def log_of_failure(device, source, options="", code=cl.status_code.BUILD_PROGRAM_FAILURE):
    with pytest.raises(cl.Error) as caught:
        device.build(source, options)
    assert caught.value.code == code
    return caught.value.__notes__[0]


@pytest.mark.parametrize(
    ("options", "expression", "expected"),
    [
        ("-D M2S(x)=XM2S(x) -DXM2S(x)=#x", "sizeof(M2S(abc))", 4),
        (r"-DTEXT=\"ab\" -DLETTER='c' -DSUM=\"1\"[0]", "TEXT[1] + LETTER + SUM", 246),
        ('-D "SUM=1 + 2" -DGONE -U GONE -w -O3 -cl-strict-aliasing -cl-nv-verbose', "SUM", 3),
        ("", "__OPENCL_C_VERSION__ + __OPENCL_VERSION__ + __IMAGE_SUPPORT__", 431),
        ("-cl-std=CL2.0", "work_group_reduce_add(2) + sub_group_reduce_add(3)", 5),
        ("-cl-single-precision-constant", "sizeof(1.0)", 4),
        ("-cl-fast-relaxed-math", "__FAST_RELAXED_MATH__ + (int)(9.0f / 4.0f)", 3),
        ("-x cl -xcl -x spir -spir-std=1.2 -x clc++ -DN=7", "N", 7),
        (r'-I "C:\a b\" -I"\\host\share\" -DN=3 -I "D:\\" -DM=4 -I "E:\"', "N + M", 7),
        (r"-I C:\a\ -DN=3 -Ikernels\ -D'M=2 + 2' -I 'C:\b\' -I D:\c\ ", "N + M", 7),
        (r'-DFOLDER="C:\a\" -I "" -DN=7 ""', "N", 7),
        (r'-D "TEXT=\" a\" \"b\"" -DSUM=1\ -2', "sizeof(TEXT) + SUM", 3),
        ("-DSPACE=' ' -DQUOTE='\"'", "SPACE + QUOTE", 66),
    ],
)
def test_options(device, options, expression, expected):
    assert value_of(device, expression, options) == expected


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("-frobnicate", "unknown build option '-frobnicate'"),
        ("-cl-std=CL9", "CL9 is not one of"),
        ('-I "open', "quote"),
        ("-x fortran", "-x fortran is not one of"),
        ("-D", "-D lacks its value"),
        ("-lanewise-round-f32=up", "must be the same"),
    ],
)
def test_invalid_options(device, options, reason):
    code = cl.status_code.INVALID_BUILD_OPTIONS
    assert reason in log_of_failure(device, "kernel void k() {}", options, code)


@pytest.mark.parametrize(
    ("prelude", "expression"),
    [
        ("int seven(void) { int n = 7; float *p = &n; return as_int(*p); }", "seven()"),
        ("inline int seven(void) { return 7; }", "seven()"),
        ("int pun(void) { float f = 0; *(int *)&f = 7; return as_int(f); }", "pun()"),
        ("int never(void); int unused(void) { return never() + unused(); }", "7"),
        ("// joined\n\ufeffint seven(void) { return 7; }", "seven()"),
        ("constant int lanewise_entry[2] = {7};", "lanewise_entry[get_global_id(0)]"),
        ("int grid_barrier(int x) { return x; }", "grid_barrier(7)"),
        (
            """int memset(int x) { return x; }
            constant int memcpy = 7;
            int zeroed(int at) { volatile int big[2000] = {0}; return big[at]; }""",
            "memset(memcpy) + zeroed(get_global_id(0))",
        ),
    ],
)
def test_lenient_with_what_real_programs_do(device, prelude, expression):
    assert value_of(device, expression, prelude=prelude) == 7


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("int f(int);\nkernel void k() {\n f(1); }", "<source>:3: 'k' calls 'f', which is not def"),
        ("extern constant int n; kernel void k(global int *p) { *p = n; }", "'n' is not defined"),
        ("void g(); void f() { g(); } void g() { f(); } kernel void k() { f(); }", "recursively"),
        ('kernel void k() { __asm__("nop"); }', "assembly 'nop', but only empty"),
        ('__asm__("nop"); kernel void k() {}', "assembly 'nop', but only empty"),
        ("__attribute__((reqd_work_group_size(64, 64, 2))) kernel void k() {}", "8192 work-items"),
        ("kernel void k(int i) { volatile int a[1 << 20]; a[i] = 1; }", "4194304 bytes of private"),
        ("constant char c[1 << 30] = {1}; kernel void k(global int *p) { *p = c[*p]; }", "512 MiB"),
        ("constant int n = " + "(" * 2000 + "1" + ")" * 2000 + ";", "nesting level exceeded"),
        ("constant int n = " + "!" * 3_000_000 + "1;", "nested too deeply"),
        ('#include "/dev/zero"', "/dev/zero"),
    ],
    ids=lambda value: value[:24],
)
def test_refusal_names_its_cause(device, source, reason):
    assert reason in log_of_failure(device, source)
    assert value_of(device, "7") == 7


@pytest.mark.parametrize("half", ["v.hi", "v.odd", "as_short2(v).y", "(char2)(as_int(v) >> 8)"])
def test_open_fourth_element_does_not_spoil_the_others(device, half):
    triples, pairs = np.arange(128, dtype=np.int8), np.zeros(64, np.int8)
    source = f"""kernel void k(global char3 *in, global char2 *out) {{
        char3 v = in[get_global_id(0)];
        out[get_global_id(0)] = as_char2({half});
    }}"""
    device.launch(source, 32, 32, triples, pairs)
    first = 2 if half in ("v.hi", "as_short2(v).y") else 1
    np.testing.assert_array_equal(pairs[::2], triples[first::4])


def test_source_over_the_limit(device):
    assert "limit of 64 MiB" in log_of_failure(device, " " * (64 << 20 | 1))


def test_header_that_appears_earlier_on_the_path_is_seen(device, tmp_path):
    (tmp_path / "late").mkdir()
    (tmp_path / "late/n.h").write_text("#define N 1")
    options = f"-I {tmp_path}/early -I {tmp_path}/late"
    assert value_of(device, "N", options, '#include "n.h"') == 1
    (tmp_path / "early").mkdir()
    (tmp_path / "early/n.h").write_text("#define N 2")
    assert value_of(device, "N", options, '#include "n.h"') == 2


def test_folder_with_backslashes_is_found(device, tmp_path):
    (tmp_path / "my kernels").mkdir()
    (tmp_path / "my kernels/n.h").write_text("#define N 1")
    options = f'-I "{tmp_path}\\my kernels\\" -DM=2'
    assert value_of(device, "N + M", options, '#include "n.h"') == 3


@pytest.mark.filterwarnings("ignore:Pre-build attribute access")
def test_separate_compilation_through_a_library(device):
    def compiled(source):
        header = cl.Program(device.context, "inline int twice(int x) { return 2 * x; }")
        source = '#include "lib/twice.h"\n' + source
        return cl.Program(device.context, source).compile(headers=[("lib/twice.h", header)])

    part = compiled("constant int base = 5; int more(int x) { return twice(x) + 1; }")
    library = cl.link_program(device.context, [part], "-create-library")
    main = compiled("""extern constant int base; int more(int);
        kernel void k(global int *out) { *out = twice(more(base)); }""")
    out = np.zeros(1, np.int32)
    device.launch(cl.link_program(device.context, [main, library]).k, 1, 1, out)
    assert out[0] == 22
    with pytest.raises(cl.Error, match="LINK_PROGRAM_FAILURE"):
        cl.link_program(device.context, [main, part, part])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("mode", "steps"), [("nearest", (0, 0)), ("up", (1, 0)), ("down", (0, 1)), ("zero", (0, 0))]
)
def test_constant_folding_respects_the_rounding_mode(device, dtype, mode, steps):
    """1 + tiny and -1 - tiny each move one step away from zero, or stay."""
    source = """
    T add(T a, T b) { return a + b; }
    kernel void k(global T *out) {
        out[0] = (T)1 + (T)0x1p-60f;
        out[1] = -add(1, 0x1p-60f);
        out[2] = add(-1, -0x1p-60f);
        out[3] = (T)((1L << 60) + 1) / 0x1p60f;
        out[4] = fma((T)-1, (T)1, (T)-0x1p-60f);
    }"""
    out = np.zeros(5, dtype)
    name = "float" if dtype is np.float32 else "double"
    device.launch(source, 1, 1, out, options=f"-DT={name} -lanewise-round={mode}")
    above, below = (1 + step * np.finfo(dtype).eps for step in steps)
    np.testing.assert_array_equal(out, np.array([above, -above, -below, above, -below], dtype))


@pytest.mark.parametrize(("options", "expected"), [("", 2.0**-130), ("-cl-denorms-are-zero", 0)])
def test_denormals(device, options, expected):
    values = np.full(16, 2.0**-120, np.float32)
    source = "kernel void k(global float *v) { v[get_global_id(0)] *= 0x1p-10f; }"
    device.launch(source, 16, 16, values, options=options)
    np.testing.assert_array_equal(values, expected)
