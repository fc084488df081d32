"""What can be said of speed on Arm without an Arm machine."""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import native
from harness.workload import discover

WORKLOADS = native.BENCH / "workloads"
MODEL, VECTOR_PIPES = "neoverse-v2", 4
ARITHMETIC = "fml[as]|fmad|fmulx?|fadd|fsub|frsqrt[es]"
BRANCH = re.compile(r"\s*(?:b|b\.\w+|[ct]bn?z)\s.*(\.LBB\w+)")
# Each model, and the floats in its registers.
REGISTERS = {MODEL: 4, "neoverse-v1": 8, "a64fx": 16}
# The instruction that each work-item needs once in a turn of its loop.
HOT = {"sgemm_naive": "fmla|fmad", "sgemm_tiled": "fmla|fmad", "nbody": "frsqrte|fsqrt"}


def output_of(*command: str | Path, text: str = "", **settings: str) -> str:
    return subprocess.check_output(command, input=text, text=True, env=os.environ | settings)


def innermost_loops(assembly: str) -> Iterator[list[str]]:
    """Those that are one block."""
    label, block = "", list[str]()
    for line in assembly.splitlines():
        if line.startswith(".LBB"):
            label, block = line.split(":")[0], []
        elif not re.match(r"\s*(//|\.)", line):
            block.append(line)
            if (branch := BRANCH.match(line)) and branch[1] == label:
                yield [f"{label}:", *block]


def count(pattern: str, loop: list[str]) -> int:
    return sum(bool(re.match(rf"\s*({pattern})\s", line)) for line in loop)


def hot_loop(build: Path, name: str, cpu: str) -> list[str]:
    source = WORKLOADS / f"compute/{name}.cl"
    words = ["compile", str(source), "--target", "cpu", "--emit", "asm", "-o", "-"]
    assembly = output_of(build / "bin/lanewise", *words, LANEWISE_CPU=cpu)
    return max(innermost_loops(assembly), key=lambda loop: count(ARITHMETIC, loop))


def share_of_peak(loop: list[str]) -> float:
    """The share of the vector pipes' cycles that do arithmetic."""
    words = ["-mtriple=aarch64", f"-mcpu={MODEL}", "-json"]
    report = json.loads(output_of("llvm-mca-22", *words, text="\n".join(loop)))
    summary = report["CodeRegions"][0]["SummaryView"]
    cycles: float = summary["TotalCycles"] / summary["Iterations"]
    return count(ARITHMETIC, loop) / cycles / VECTOR_PIPES


def kernels_on_lanes(build: Path, source: Path, options: str, cpu: str) -> set[str]:
    words = ["explain", str(source), *options.split()]
    text = output_of(build / "bin/lanewise", *words, LANEWISE_CPU=cpu)
    return set(re.findall(r"^kernel (\w+): \d+ lanes", text, re.MULTILINE))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=native.BENCH.parent / "build")
    build = parser.parse_args().build
    with tempfile.TemporaryDirectory() as cache:
        os.environ["LANEWISE_CACHE_DIR"] = cache
        for name, marker in HOT.items():
            loops = {cpu: hot_loop(build, name, cpu) for cpu in REGISTERS}
            counts = ", ".join(
                f"{cpu} {(len(loop) - 1) / count(marker, loop) / REGISTERS[cpu]:.2f}"
                for cpu, loop in loops.items()
            )
            share = share_of_peak(loops[MODEL])
            print(f"{name}: {share:.0%} of peak; instructions for each work-item's turn: {counts}")
        total = 0
        for workload in discover(WORKLOADS):
            options = workload.case(0, small=True).options
            source = workload.script.with_suffix(".cl")
            on_avx2 = kernels_on_lanes(build, source, options, "haswell")
            total += len(on_avx2)
            for cpu in ("neoverse-n1", "neoverse-v1", MODEL):
                for kernel in sorted(on_avx2 - kernels_on_lanes(build, source, options, cpu)):
                    print(f"{source.stem}: {kernel} is on lanes with AVX2, but scalar on {cpu}")
        print(f"{total} kernels are on lanes with AVX2")
    return 0
