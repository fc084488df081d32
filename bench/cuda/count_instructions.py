#!/usr/bin/python3
"""Counts the sm_90 instructions of kernels.cl beside nvcc's for kernels.cu. It needs no GPU.

Our PTX is what the driver loads while the benchmark runs on the stand-in. One ptxas assembles both
sides. docs/targets.md explains the count.
"""

from __future__ import annotations

import argparse
import heapq
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
MOST_RATIO = 1.15


@dataclass(frozen=True)
class Loop:
    """Compilers unroll differently, so a pass is measured by an instruction that it must have."""

    marker: str
    markers_per_trip: int
    trips: int
    """For one work-item, at the benchmark's full size."""


@dataclass(frozen=True)
class Kernel:
    name: str
    loop: Loop | None = None
    is_relaxed: bool = False


KERNELS = [
    Kernel("saxpy"),
    Kernel("nbody", Loop("MUFU.RSQ", 1, 65536)),
    Kernel("black_scholes"),
    Kernel("black_scholes", is_relaxed=True),
    Kernel("sha256"),
    Kernel("stencil"),
    Kernel("transpose"),
    Kernel("histogram"),
    Kernel("reduce", Loop("LDG", 1, 16)),
    Kernel("scan"),
    Kernel("sgemm", Loop("FFMA", 16, 128)),
]


class Code:
    """The machine code of one kernel."""

    def __init__(self, listing: str, stack_bytes: int) -> None:
        self.stack_bytes = stack_bytes
        self.instructions: list[str] = []
        self.labels: dict[str, int] = {}
        for line in listing.splitlines():
            if label := re.match(r"(\S+):$", line):
                self.labels[label[1]] = len(self.instructions)
            elif instruction := re.match(r"\s+/\*\w+\*/\s+(.*?)\s*;", line):
                self.instructions.append(instruction[1])

    def opcode(self, place: int) -> str:
        return re.sub(r"^@\S+ ", "", self.instructions[place]).split()[0]

    def successors(self, place: int) -> Iterator[int]:
        """Subroutines and the code for a diverged warp are slow paths, and lead nowhere."""
        text, opcode = self.instructions[place], self.opcode(place)
        is_conditional = text.startswith("@") or re.search(r"P\d, `", text)
        if opcode.startswith("BRA") and opcode != "BRA.DIV":
            yield self.labels[text.split("`(")[1].rstrip(")")]
        if is_conditional or opcode == "BRA.DIV" or not re.match("BRA|EXIT|CALL|RET", opcode):
            yield place + 1

    def shortest(self, start: int, ends: set[int]) -> list[int]:
        """The shortest path of at least one step, without its end; empty if there is none."""
        pending = [(1, following, [start]) for following in self.successors(start)]
        seen: set[int] = set()
        while pending:
            length, place, path = heapq.heappop(pending)
            if place in ends:
                return path
            if place not in seen:
                seen.add(place)
                for following in self.successors(place):
                    heapq.heappush(pending, (length + 1, following, [*path, place]))
        return []

    def places(self, opcode: str) -> list[int]:
        return [p for p in range(len(self.instructions)) if self.opcode(p).startswith(opcode)]

    def cycles(self) -> list[list[int]]:
        """A pass through each loop."""
        return [
            cycle
            for head in self.labels.values()
            if head < len(self.instructions) and len(cycle := self.shortest(head, {head})) > 1
        ]

    def hot_path(self, loop: Loop | None) -> float:
        """What a work-item that stores a result executes."""
        stores = self.places("STG") + self.places("REDG") + self.places("ATOMG")
        to_store = self.shortest(0, {max(stores)})
        total: float = len(to_store) + len(self.shortest(max(stores), set(self.places("EXIT")))) + 1
        if not to_store or bool(loop) != bool(self.cycles()):
            raise ValueError("the code does not have the expected shape")
        if loop:
            markers = set(self.places(loop.marker))
            cycle = max(self.cycles(), key=lambda each: len(markers.intersection(each)))
            per_marker = len(cycle) / len(markers.intersection(cycle))
            # The shortest path may make a pass through the loop, or through a peeled copy.
            left = loop.trips * loop.markers_per_trip - len(markers.intersection(to_store))
            total += left * per_marker
        return total


def run(*command: str | Path, env: dict[str, str] | None = None) -> str:
    result = subprocess.run(
        command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if result.returncode:
        sys.exit(f"{command[0]} failed:\n{result.stdout}")
    return result.stdout


def assemble(ptx: Path, entry: str, stem: Path) -> Code:
    cubin = stem.with_suffix(".cubin")
    report = run("ptxas", "-v", "-arch=sm_90", f"--entry={entry}", ptx, "-o", cubin)
    listing = run("nvdisasm", "--print-code", cubin)
    stem.with_suffix(".sass").write_text(listing)
    return Code(listing, max(map(int, re.findall(r"(\d+) bytes stack frame", report))))


def dump_our_ptx(build: Path, folder: Path) -> None:
    settings = {
        "OCL_ICD_VENDORS": build / "lib/liblanewise.so",
        "LD_LIBRARY_PATH": build / "tests/stand_in",
        "LANEWISE_DEVICES": "cuda",
        "LANEWISE_CACHE_DIR": folder / "cache",
        "LANEWISE_DUMP_DIR": folder,
    }
    run(
        build / "cuda/benchmark",
        "--small",
        env=os.environ | {k: str(v) for k, v in settings.items()},
    )


def compare(build: Path, folder: Path) -> bool:
    dump_our_ptx(build, folder)
    for name, options in (("nvcc", []), ("nvcc_relaxed", ["--use_fast_math"])):
        run(
            "nvcc",
            "-O3",
            "-arch=sm_90",
            "-ptx",
            *options,
            HERE / "kernels.cu",
            "-o",
            folder / f"{name}.ptx",
        )

    print(f"{'':23} {'Lanewise':>9} {'nvcc':>9}  ratio  stack bytes")
    ratios, spills = [], False
    for kernel in KERNELS:
        suffix = "_relaxed" * kernel.is_relaxed
        # The benchmark runs a kernel's relaxed build after its usual one.
        dumps = sorted(
            folder.glob(f"{kernel.name}-*.ptx"), key=lambda each: each.stat().st_mtime_ns
        )
        ours = assemble(
            dumps[kernel.is_relaxed], f"cl_{kernel.name}", folder / f"{kernel.name}{suffix}"
        )
        theirs = assemble(
            folder / f"nvcc{suffix}.ptx", kernel.name, folder / f"{kernel.name}{suffix}_nvcc"
        )
        counts = [code.hot_path(kernel.loop) for code in (ours, theirs)]
        ratios.append(counts[0] / counts[1])
        spills |= ours.stack_bytes > 0 and theirs.stack_bytes == 0
        print(
            f"{kernel.name + suffix:23} {counts[0]:9.0f} {counts[1]:9.0f}  {ratios[-1]:5.2f}"
            f"  {ours.stack_bytes} and {theirs.stack_bytes}"
        )
    mean = statistics.geometric_mean(ratios)
    print(f"geometric mean {mean:.3f}, worst {max(ratios):.2f}")
    return mean <= MOST_RATIO and not spills


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build")
    parser.add_argument("--keep", type=Path, help="a new folder, for the PTX and the machine code")
    options = parser.parse_args()
    if missing := [tool for tool in ("nvcc", "ptxas", "nvdisasm") if not shutil.which(tool)]:
        parser.error(f"it needs {' and '.join(missing)} on the path")
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists")
    with tempfile.TemporaryDirectory() as scratch:
        return (
            0 if compare(options.build.resolve(), (options.keep or Path(scratch)).resolve()) else 1
        )


if __name__ == "__main__":
    sys.exit(main())
