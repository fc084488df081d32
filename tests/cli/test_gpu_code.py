"""What GPU code must say, where no simulator would notice its absence."""

import json
import re

import pytest


@pytest.fixture
def compile_for(lanewise, tmp_path):
    """Returns the binary as text, or the error if `status` says to expect one."""

    def run(target, source, *options, status=0):
        (tmp_path / "in.cl").write_text(source)
        words = ["in.cl", "--target", target, "-cl-std=CL3.0", "-o", "out", *options]
        result = lanewise("compile", *words, status=status)
        return result.stderr if status else (tmp_path / "out").read_text(errors="replace")

    return run


@pytest.fixture
def spirv(compile_for, execute, tool):
    def run(source):
        compile_for("spirv", source)
        execute(tool("spirv-val"), "out")
        return execute(tool("spirv-dis"), "out").stdout

    return run


@pytest.mark.parametrize(
    ("update", "expected"),
    [
        ("atomic_fetch_or_explicit(flag, 1, memory_order_relaxed)", "st atom ld"),
        ("atomic_fetch_or_explicit(flag, 1, memory_order_release)", "st fence atom ld"),
        ("atomic_fetch_or_explicit(flag, 1, memory_order_acquire)", "st atom fence ld"),
        ("atomic_exchange(flag, 1)", "st fence atom fence ld"),
    ],
)
def test_ptx_updates_keep_their_order(compile_for, update, expected):
    source = f"""kernel void k(global volatile int *data, global atomic_int *flag) {{
        data[0] = 1; int old = {update}; data[1] = data[2] + old; }}"""
    ptx = compile_for("sm_90", source)
    steps = re.findall(r"^\s+(st|ld|atom|fence)\.(?!param)", ptx, re.MULTILINE)
    assert " ".join(steps) == expected + " st"


def test_a_local_fence_stays_within_the_group(compile_for):
    source = "kernel void k(volatile local int *l) { *l = 1; mem_fence(CLK_LOCAL_MEM_FENCE); }"
    assert re.findall(r"fence\.\w+\.(\w+)", compile_for("sm_90", source)) == ["cta"]


@pytest.mark.parametrize("target", ["sm_90", "gfx900", "gfx1100"])
@pytest.mark.parametrize(
    "declaration",
    [
        "local int *narrow = NULL; int *p = narrow",
        "struct { int value; private int *next; } nodes[4] = {0}; private int *p = nodes[2].next",
    ],
)
def test_null_stays_null(compile_for, target, declaration):
    source = f"kernel void k(global int *o) {{ {declaration}; *o = p == NULL ? 111222 : 333444; }}"
    code = compile_for(target, source, "--emit", "asm")
    assert "111222" in code or hex(111222) in code
    assert "333444" not in code
    assert hex(333444) not in code


def test_ptx_refuses_groups_deeper_than_the_hardware_has(compile_for):
    source = "__attribute__((reqd_work_group_size(1, 1, 65))) kernel void k() {}"
    assert "more than 64 deep" in compile_for("sm_90", source, status=1)


@pytest.mark.parametrize(
    "source",
    [
        "typedef struct { int v[2000]; } S; kernel void k(S s, global int *o) { *o = s.v[*o]; }",
        "global int WARP_SZ = 3; kernel void k(global int *o) { *o = WARP_SZ++; }",
        """extern global void *global b; global void *global a = &b; global void *global b = &a;
           kernel void k(global ulong *o) { o[0] = (ulong)a; a = o; o[1] = (ulong)b; b = o; }""",
    ],
    ids=["large arguments", "a keyword as a name", "variables that point at each other"],
)
def test_ptxas_accepts(compile_for, execute, tool, tmp_path, source):
    compile_for("sm_90", source)
    execute(tool("ptxas"), "-arch=sm_90", "out", "-o", "cubin")
    assert (tmp_path / "cubin").stat().st_size


def test_ptx_uses_an_approximation_that_is_within_the_bound(compile_for):
    ptx = compile_for("sm_90", "kernel void k(global float *x) { *x = rsqrt(*x); }")
    assert "rsqrt.approx" in ptx


def test_amd_lists_the_registers_that_its_code_starts_from(compile_for, lanewise):
    compile_for("gfx1100", "kernel void k(global int *o) { o[get_global_id(0)] = 1; }")
    (kernel,) = json.loads(lanewise("inspect", "out", "--json").stdout)["kernels"]
    assert "argument_block" in [each["value"] for each in kernel["implicit_arguments"]]


def test_spirv_atomics_reach_the_device_by_default(spirv):
    listing = spirv("kernel void k(global atomic_int *p) { atomic_fetch_add(p, 5); }")
    assert re.search(r"OpAtomicIAdd \S+ \S+ %uint_1 ", listing)


def test_spirv_tells_aligned_halves_from_packed_ones(spirv):
    listing = spirv("""kernel void k(global float3 *o, global const half *h) {
        o[0] = vloada_half3(1, h); o[1] = vload_half3(1, h); }""")
    assert re.findall(r"vloada?_halfn", listing) == ["vloada_halfn", "vload_halfn"]


def test_a_shuffle_after_a_divergent_loop_names_the_whole_warp(compile_for):
    source = """kernel void k(global int *o) {
        int v = o[get_local_id(0)];
        while (v & 1) v = o[v];
        o[get_local_id(0)] = sub_group_shuffle_xor(v, 1); }"""
    ptx = compile_for("sm_90", source, "-cl-uniform-work-group-size")
    assert re.search(r"shfl\.sync.*, -1;", ptx)
    assert "activemask" not in ptx


def test_rocm_is_told_of_plain_buffers_and_values(compile_for):
    source = """kernel void k(image2d_t image, sampler_t sampler) {
        printf("%f", read_imagef(image, sampler, (float2)0).x); }"""
    kinds = re.findall(r"\.value_kind: +(\w+)", compile_for("gfx1100", source, "--emit", "asm"))
    visible = [kind for kind in kinds if not kind.startswith("hidden")]
    assert visible == ["global_buffer", "by_value", "global_buffer"]


@pytest.mark.parametrize("target", ["sm_90", "gfx1100"])
def test_a_scope_that_reaches_the_host_is_refused(compile_for, target):
    source = """kernel void k(global atomic_int *p) {
        atomic_store_explicit(p, 1, memory_order_release, memory_scope_all_svm_devices); }"""
    assert "memory_scope_all_svm_devices" in compile_for(target, source, status=1)


def test_ptx_keeps_an_array_that_a_loop_walks_in_registers(compile_for):
    source = """kernel void k(global uint *o) {
        uint w[64];
        for (int t = 0; t < 16; t++) w[t] = o[t];
        for (int t = 16; t < 64; t++)
            w[t] = w[t - 16] + (rotate(w[t - 15], 25u) ^ w[t - 15] >> 3) + w[t - 7] + rotate(w[t - 2], 15u);
        for (int t = 0; t < 64; t++) *o = rotate(*o, 5u) * w[t] + (*o >> 3 ^ w[t]); }"""
    assert ".local" not in compile_for("sm_90", source)


def test_spirv_imports_no_function(spirv):
    listing = spirv("""kernel void k(global int *p, global double *d, global half *h, image2d_t image) {
        atomic_inc(p); atomic_dec(p); atomic_xchg(p, atomic_min(p, 2));
        mem_fence(CLK_GLOBAL_MEM_FENCE); sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        d[0] = convert_double(atomic_max(p, 3)) + get_image_channel_order(image);
        d[1] = to_local((int *)p) != NULL; }""")
    assert "OpAtomic" in listing
    assert [name for name in re.findall(r'"(\w+)" Import', listing) if "BuiltIn" not in name] == []


def test_spirv_gives_ldexp_an_exponent_for_each_component(spirv):
    listing = spirv("kernel void k(global float4 *v, int n) { *v = ldexp(*v, n); }")
    exponent = re.search(r" ldexp \S+ (\S+)", listing)[1]
    assert re.search(rf"{exponent} = \w+ %v4uint", listing)


@pytest.mark.parametrize(
    ("query", "operation", "first"), [("order", "Order", 0x10B0), ("data_type", "Format", 0x10D0)]
)
def test_spirv_turns_image_formats_into_opencl_s_numbers(spirv, query, operation, first):
    source = f"kernel void k(image2d_t i, global int *o) {{ *o = get_image_channel_{query}(i); }}"
    pattern = rf"(\S+) = OpImageQuery{operation} .*OpIAdd %uint \1 %uint_{first}\b"
    assert re.search(pattern, spirv(source), re.DOTALL)
