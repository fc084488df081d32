import json

import pyopencl as cl
import pytest

SOURCE = """
kernel void scale(global float *v) { v[get_global_id(0)] *= FACTOR; }
kernel void clear(global float *v) { v[get_global_id(0)] = 0; }
"""
ROUNDINGS = ["nearest", "up", "down", "zero"]
DENORMALS = ["flush", "flush_results", "flush_operands", "keep"]


@pytest.fixture
def compile_source(lanewise, tmp_path):
    (tmp_path / "k.cl").write_text(SOURCE)
    return lambda target, *words, **extra: lanewise(
        "compile", "k.cl", "--target", target, "-D", "FACTOR=3", *words, **extra
    )


@pytest.fixture
def rsrc1(compile_source, lanewise):
    def run(target, *words):
        compile_source(target, "-o", "out", *words)
        kernel = json.loads(lanewise("inspect", "out", "--json").stdout)["kernels"][0]
        return kernel["gpu"]["program_registers"][0]["value"]

    return run


@pytest.mark.parametrize(
    ("target", "form", "name"),
    [
        ("cpu", "bin", "k.bin"),
        ("tahiti", "bin", "k.o"),
        ("gfx900", "bin", "k.hsaco"),
        ("cypress", "asm", "k.s"),
        ("sm_80", "bin", "k.ptx"),
        ("spirv", "bin", "k.spv"),
        ("spirv", "llvm", "k.ll"),
    ],
)
def test_output_is_named_after_the_input(compile_source, tmp_path, target, form, name):
    compile_source(target, "--emit", form)
    assert b"scale" in (tmp_path / name).read_bytes()


def test_cpu_binary_is_a_program_binary(compile_source, tmp_path):
    compile_source("cpu")
    (platform,) = cl.get_platforms()
    assert platform.name == "Lanewise"
    context = cl.Context(platform.get_devices())
    program = cl.Program(context, context.devices, [(tmp_path / "k.bin").read_bytes()]).build()
    assert program.kernel_names == "scale;clear"


def test_cpu_listings_hold_vector_code_for_every_kernel(compile_source):
    settings = {"LANEWISE_CPU": "haswell", "LANEWISE_LANES": 8}
    assembly = compile_source("cpu", "--emit", "asm", "-o", "-", env=settings).stdout
    assert all(part in assembly for part in ["\nscale:", "\nclear:", "vmulps", "%ymm"])
    assert "x float>" in compile_source("cpu", "--emit", "llvm", "-o", "-", env=settings).stdout


@pytest.mark.parametrize("target", ["tahiti", "gfx1100"])
@pytest.mark.parametrize("single", range(4))
def test_each_precision_has_its_own_float_mode(rsrc1, compile_source, target, single):
    double = (single + 1) % 4
    options = [
        f"-lanewise-round-f32={ROUNDINGS[single]}",
        f"-lanewise-round-f64={ROUNDINGS[double]}",
        f"-lanewise-denormals-f32={DENORMALS[single]}",
        f"-lanewise-denormals-f64={DENORMALS[double]}",
    ]
    mode = single | double << 2 | single << 4 | double << 6
    assert rsrc1(target, *options) >> 12 & 255 == mode
    assembly = compile_source(target, "--emit", "asm", "-o", "-", *options).stdout
    assert f"; FloatMode: {mode}\n" in assembly


@pytest.mark.parametrize("target", ["tahiti", "gfx1100"])
def test_directed_rounding_leaves_constant_arithmetic_to_the_gpu(lanewise, target):
    source = """#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global double3 *d, global half3 *h) {
        *d = (double3)1 + 0x1p-60;
        *h *= (half)3;
    }"""
    words = ["--target", target, "--emit", "asm", "-lanewise-round=up"]
    assert "v_add_f64" in lanewise("compile", "-", *words, input=source).stdout


@pytest.mark.parametrize(
    ("target", "words", "bits"),
    [
        ("tahiti", [], 240 << 12),
        ("tahiti", ["-cl-denorms-are-zero"], 192 << 12),
        ("tahiti", ["--amd-priority", 3], 240 << 12 | 3 << 10),
        ("tahiti", ["--amd-priv", 1], 240 << 12 | 1 << 20),
        ("bonaire", ["--amd-dx10-clamp", 1], 240 << 12 | 1 << 21),
        ("bonaire", ["--amd-debug-mode", 1], 240 << 12 | 1 << 22),
        ("bonaire", ["--amd-ieee-mode", 1], 240 << 12 | 1 << 23),
        ("gfx803", [], 240 << 12 | 1 << 21 | 1 << 23),
        ("gfx900", ["--amd-ieee-mode", 0, "--amd-dx10-clamp", 0], 240 << 12),
    ],
)
def test_each_flag_sets_its_own_bits(rsrc1, target, words, bits):
    assert rsrc1(target, *words) & 0xFFFC00 == bits


@pytest.mark.parametrize(
    ("target", "words", "message"),
    [
        ("tahiti", ["--amd-priority", 4], "expected 0 to 3"),
        ("gfx900", ["--amd-priv", 1], "gfx900 has no PRIV field"),
        ("gfx1201", ["--amd-ieee-mode", 1], "gfx1201 has no IEEE_MODE field"),
        ("sm_80", ["--amd-ieee-mode", 1], "sm_80 has no IEEE_MODE field"),
        ("gfx9999", [], "gfx9999"),
        ("spirv", ["-cl-nonsense"], "-cl-nonsense"),
        ("spirv", ["-o", "./k.cl"], "would overwrite k.cl"),
    ],
)
def test_mistakes_are_named(compile_source, tmp_path, target, words, message):
    assert message in compile_source(target, *words, status=2).stderr
    assert (tmp_path / "k.cl").read_text() == SOURCE


def test_failed_build_keeps_the_earlier_output(compile_source, tmp_path):
    (tmp_path / "k.ptx").write_text("earlier")
    assert "k.cl:2:" in compile_source("sm_80", "-D", "FACTOR=)", status=1).stderr
    assert (tmp_path / "k.ptx").read_text() == "earlier"


@pytest.mark.parametrize("target", ["tahiti", "gfx1100", "sm_80", "spirv"])
def test_file_as_an_editor_saves_it_gives_the_same_binary(compile_source, tmp_path, target):
    compile_source(target, "-o", "clean")
    text = "\ufeff// Größe" + SOURCE.rstrip().replace("\n", "\r\n")
    (tmp_path / "k.cl").write_bytes(text.encode())
    compile_source(target, "-o", "saved")
    assert (tmp_path / "saved").read_bytes() == (tmp_path / "clean").read_bytes()
