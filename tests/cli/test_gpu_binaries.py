"""Each vendor's own tools accept our binaries, and read from them what `inspect` does."""

import json
import os
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
LLVM = Path(os.environ.get("LLVM_TOOLS", "/usr/lib/llvm-22/bin"))
WORKLOADS = sorted(ROOT.glob("bench/workloads/*/*.cl"))
FEATURES = ROOT / "tests/cli/gpu_features.cl"
CHECK = ROOT / "bench/cuda/check.cl"
HIDDEN = {
    ("global_size", "full_groups"): "hidden_block_count_x",
    ("global_size", "remainder"): "hidden_remainder_x",
    ("enqueued_local_size", "whole"): "hidden_group_size_x",
    ("global_offset", "whole"): "hidden_global_offset_x",
    ("work_dimensions", "whole"): "hidden_grid_dims",
    ("private_base", "whole"): "hidden_private_base",
    ("local_base", "whole"): "hidden_shared_base",
}


@pytest.fixture
def build(lanewise):
    """Compiles to the file `out`, and returns the manifest's kernels."""

    def run(source, target):
        lanewise("compile", source, "--target", target, "-cl-std=CL3.0", "-o", "out")
        manifest = json.loads(lanewise("inspect", "out", "--json").stdout)
        assert manifest["target"] == target
        kernels = [each for each in manifest["kernels"] if each["is_kernel"]]
        assert kernels
        return kernels

    return run


def registers(kernel):
    return {each["name"]: each for each in kernel["gpu"]["program_registers"]}


def check_config(execute, kernels):
    dump = execute(LLVM / "llvm-readelf", "-x", ".AMDGPU.config", "out").stdout
    words = re.findall(r" ([0-9a-f]{8})\b", "".join(line[10:46] for line in dump.splitlines()))
    numbers = [int.from_bytes(bytes.fromhex(word), "little") for word in words]
    symbols = execute(LLVM / "llvm-readelf", "--symbols", "out").stdout
    listed = re.findall(r"(\w+) +(\d+) FUNC +GLOBAL +\w+ +\d+ (\w+)", symbols)
    by_name = {kernel["name"]: kernel["gpu"] for kernel in kernels}
    assert {name: int(size) for _, size, name in listed} == {
        name: gpu["code_bytes"] for name, gpu in by_name.items()
    }
    settings = [each for *_, name in sorted(listed) for each in by_name[name]["program_registers"]]
    assert numbers == [each[part] for each in settings for part in ("address", "value")]


def check_code_object(execute, kernels):
    assert not execute(LLVM / "llvm-nm", "--undefined-only", "out").stdout
    notes = re.split(r"\n  - (?=\.)", execute(LLVM / "llvm-readelf", "--notes", "out").stdout)
    for kernel in kernels:
        (note,) = (each for each in notes if f" {kernel['name']}.kd\n" in each)
        figures = {key: int(value) for key, value in re.findall(r"\.(\w+): +(\d+)\b", note)}
        assert figures["sgpr_count"] == kernel["gpu"]["scalar_registers"]
        assert figures["vgpr_count"] == kernel["gpu"]["vector_registers"]
        assert figures["wavefront_size"] == kernel["gpu"]["wave_width"]
        assert figures["max_flat_workgroup_size"] == kernel["gpu"]["max_group_items"]
        assert figures["group_segment_fixed_size"] == kernel["local_bytes"]
        assert figures["private_segment_fixed_size"] == kernel["private_bytes"]
        assert figures["kernarg_segment_size"] == kernel["argument_block_bytes"]

        found = re.findall(r"\.offset: +(\d+).*?\.size: +(\d+).*?\.value_kind: +(\w+)", note, re.S)
        places = {int(offset): (int(size), kind) for offset, size, kind in found}
        for argument in kernel["arguments"]:
            assert places[argument["offset"]][0] == argument["size"]
        for each in kernel["implicit_arguments"]:
            if name := HIDDEN.get((each["value"], each["part"])):
                assert places[each["offset"]] == (each["element_bytes"], name)
            elif each["offset"] is not None:
                assert places[each["offset"]][1] in ("by_value", "global_buffer")

    listing = execute(LLVM / "llvm-objdump", "-D", "-j", ".text", "-j", ".rodata", "out").stdout
    for kernel in kernels:
        descriptor = listing.partition(f".amdhsa_kernel {kernel['name']}\n")[2].partition(".end")[0]
        fields = registers(kernel)["COMPUTE_PGM_RSRC1"]["fields"]
        assert f"float_denorm_mode_32 {fields['DENORM_SINGLE']}" in descriptor
        assert f"float_round_mode_32 {fields['ROUND_SINGLE']}" in descriptor


def check_ptx(execute, tool, kernels, target, folder):
    ptx = (folder / "out").read_text()
    for kernel in kernels:
        parameters = ptx.partition(f".entry {kernel['name']}(")[2].partition(")")[0]
        implicit = [each for each in kernel["implicit_arguments"] if each["offset"] is not None]
        assert parameters.count(".param") == len(kernel["arguments"]) + len(implicit)
    execute(tool("ptxas"), "-O0", f"-arch={target}", "out", "-o", "cubin")


@pytest.fixture
def check(build, execute, tool, tmp_path):
    def run(source, target):
        kernels = build(source, target)
        if target.startswith("gfx"):
            check_code_object(execute, kernels)
        elif target.startswith("sm_"):
            check_ptx(execute, tool, kernels, target, tmp_path)
        elif target == "spirv":
            execute(tool("spirv-val"), "--target-env", "spv1.2", "out")
        else:
            check_config(execute, kernels)

    return run


@pytest.mark.parametrize("target", ["tahiti", "gfx900", "gfx1100", "sm_90", "spirv"])
@pytest.mark.parametrize("source", [*WORKLOADS, CHECK], ids=lambda path: path.stem)
def test_workloads(check, source, target):
    check(source, target)


@pytest.mark.parametrize(
    "target",
    [
        "tahiti",
        "bonaire",
        "gfx803",
        "gfx900",
        "gfx90a",
        "gfx942",
        "gfx1030",
        "gfx1100",
        "gfx1201",
        "sm_80",
        "sm_90",
        "spirv",
    ],
)
def test_features(check, target):
    check(FEATURES, target)


@pytest.mark.parametrize("name", ["sha256", "resample", "compaction", "histogram", "black_scholes"])
def test_cypress(check, name):
    check(next(path for path in WORKLOADS if path.stem == name), "cypress")
