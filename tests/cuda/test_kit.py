"""The programs of bench/cuda, laid out as in the GPU kit, on the stand-in."""

import re
import shutil
import sys

import pytest


@pytest.fixture
def kit(execute, root, build_dir, tmp_path, monkeypatch):
    folder = shutil.copytree(build_dir / "cuda", tmp_path / "kit/cuda")
    for name in ("bin", "lib"):
        (tmp_path / "kit" / name).symlink_to(build_dir / name)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(build_dir / "tests/stand_in"))
    monkeypatch.setenv("LANEWISE_DEVICES", "cuda")
    export = ["--through", "cuda", "--export", "--count", 3, "--out", folder / "generated"]
    execute(sys.executable, root / "tests/generator/run", *export)
    return folder


def test_one_command_runs_every_part(kit, execute, tmp_path):
    output = execute(kit / "run", "--small", env={"STAND_IN_REORDER": 1}).stdout
    assert output == (tmp_path / "results.txt").read_text()
    assert output.count("Lanewise on Stand-in") == 4
    assert "ok      work_group_double" in output
    # The stand-in's approximations are exact, and the hardware's take 2 of the 3 ulp.
    errors = re.findall(r"exp\d* errs by (\S+)", output)
    assert len(errors) == 3
    assert max(map(float, errors)) <= 1
    assert "3 kernels give the expected bits" in output
    assert ("x the speed of nvcc" in output) == (kit / "nvcc.ptx").exists()
    # Without its fences, each litmus test sees what the memory model forbids.
    controls = re.findall(r"ok .* (\d+) in the control", output)
    assert len(controls) == 8
    assert "0" not in controls


def test_a_litmus_test_fails_without_its_fence(kit, execute):
    source = kit / "litmus.cl"
    source.write_text(source.read_text().replace("FENCE(RELEASE); ", ""))
    output = execute(kit / "litmus", "--small", env={"STAND_IN_REORDER": 1}, status=1).stdout
    assert re.findall(r"FAILED +(\w+)", output) == ["message_by_fence"]


def test_one_wrong_bit_fails_a_generated_kernel(kit, execute):
    path = min((kit / "generated").glob("*.bin"))
    data = path.read_bytes()
    path.write_bytes(data[:-1] + bytes([data[-1] ^ 1]))
    assert "2 kernels give the expected bits, 1 do not" in execute(kit / "replay", status=1).stdout


def test_the_benchmark_compares_with_another_platform(kit, execute, build_dir, tmp_path):
    """A copy of the driver plays that part, and is given the kernels for OpenCL C 1.2."""
    for name in ("vendors", "other"):
        (tmp_path / name).mkdir()
    (tmp_path / "other/lanewise").symlink_to(build_dir / "lib/lanewise")
    driver = build_dir / "lib/liblanewise.so"
    for name, path in (("a", driver), ("b", shutil.copy(driver, tmp_path / "other"))):
        (tmp_path / f"vendors/{name}.icd").write_text(f"{path}\n")
    source = kit / "kernels.cl"
    source.write_text(source.read_text().replace("return sum - value;", "return sum;"))
    env = {"OCL_ICD_VENDORS": tmp_path / "vendors"}
    output = execute(kit / "benchmark", "--small", env=env, status=1).stdout
    assert re.findall(r"(\w+) +FAILED: .* of Lanewise OpenCL", output) == ["scan"]
    assert re.search(r"reduce .*x the speed of Lanewise OpenCL", output)


def test_without_a_gpu_nothing_passes(kit, execute):
    output = execute(kit / "run", env={"STAND_IN_GENERATION": 0}, status=1).stdout
    assert "did not pass: check litmus replay benchmark" in output


def test_the_hot_path_leaves_out_subroutines_and_sees_through_unrolling(root, monkeypatch):
    monkeypatch.setattr(sys, "path", [str(root / "bench/cuda"), *sys.path])
    from count_instructions import Code, Loop

    lines = """@P0 EXIT; @P1 BRA `(.fast); CALL.REL `(.slow); .fast:; MOV R0; .loop:;
               LDG R1; LDG R2; IADD3 R0; @P2 BRA `(.loop); STG R0; EXIT; .slow:; RET"""
    steps = [step.strip() for step in lines.split(";")]
    listing = "\n".join(step if step.endswith(":") else f" /*0*/ {step} ;" for step in steps)
    assert Code(listing, 0).hot_path(Loop("LDG", 1, 10)) == 3 + 5 * 4 + 2
