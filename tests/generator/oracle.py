"""Expected results, from plain clang at -O0 and a scheduler that runs one work-item at a time."""

from __future__ import annotations

import ctypes
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from generator.case import Buffers, Case

HERE = Path(__file__).parent
# A kernel with undefined arithmetic or an index outside a declared array stops the process.
CHECKS = "signed-integer-overflow,integer-divide-by-zero,float-cast-overflow,array-bounds"


def _unit(number: int, case: Case) -> str:
    """The source with its names made unique, and a function that calls its kernel."""
    arguments = ", ".join(
        f"({each.declaration.removesuffix(each.name)})arguments[{place}]"
        for place, each in enumerate(case.arguments)
    )
    text = f"{case.source}\nvoid entry(const long *arguments) {{ k({arguments}); }}\n"
    return re.sub(r"\b(k|entry|table|Record|helper\d+)\b", rf"\1_{number}", text)


def _compile(cases: Sequence[Case], folder: Path) -> ctypes.CDLL:
    units = [_unit(number, case) for number, case in enumerate(cases)]
    (folder / "all.cl").write_text('#include "oracle_builtins.cl"\n' + "".join(units))
    clang = ["clang-22", "-fPIC", "-w", f"-I{HERE}"]
    kernels = [
        "-O0",
        "-cl-std=CL2.0",
        "-cl-no-stdinc",
        f"-fsanitize={CHECKS}",
        "-fsanitize-trap=all",
    ]
    subprocess.run([*clang, *kernels, "-c", "all.cl"], cwd=folder, check=True)
    link = ["-O1", "-shared", "-fuse-ld=lld", "-Wl,-Bsymbolic", "-lm", "-o", "all.so"]
    subprocess.run([*clang, "all.o", HERE / "oracle_scheduler.c", *link], cwd=folder, check=True)
    return ctypes.CDLL(str(folder / "all.so"))


def _run(library: ctypes.CDLL, number: int, case: Case, backwards: bool) -> Buffers:
    buffers = case.buffers()
    memory = {each.name: np.zeros(each.bytes, np.uint8) for each in case.arguments if each.count}
    memory |= buffers
    words = [
        memory[each.same_as or each.name].ctypes.data if each.count else each.value
        for each in case.arguments
    ]
    shape = [
        [*sizes, *[filler] * (3 - len(sizes))]
        for sizes, filler in ((case.size, 1), (case.local or [], 1), (case.offset, 0))
    ]
    library.runRange(
        library[f"entry_{number}"],
        np.array(words, np.int64).ctypes,
        np.array(shape, np.int64).ctypes,
        bool(re.search("barrier|work_group_", case.source)),
        backwards,
    )
    return buffers


def expected_results(cases: Sequence[Case]) -> list[Buffers]:
    results = []
    with tempfile.TemporaryDirectory() as folder:
        library = _compile(cases, Path(folder))
        for number, case in enumerate(cases):
            forwards, backwards = (_run(library, number, case, order) for order in (False, True))
            if race := case.difference(forwards, backwards):
                raise ValueError(f"{case.name} depends on the order of its work-items: {race}")
            results.append(forwards)
    return results
