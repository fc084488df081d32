"""Saves cases with their expected results, for bench/cuda/replay.cpp, which needs no Python.

NAME.cl is the case as usual. NAME.bin has a line of build options, and a line with the number of
dimensions, three offsets, global sizes and local sizes (zeros for none) and, for each argument, one
of `buffer BYTES`, `same INDEX`, `local BYTES` and `int VALUE`. Then come each buffer's contents
before and after the launch.
"""

from __future__ import annotations

from pathlib import Path

from generator.case import Argument, Buffers, Case


def _describe(argument: Argument, case: Case) -> str:
    if argument.same_as:
        return f"same {[each.name for each in case.arguments].index(argument.same_as)}"
    if argument.count:
        return f"{'buffer' if argument.owns_buffer else 'local'} {argument.bytes}"
    return f"int {argument.value}"


def export(case: Case, expected: Buffers, folder: Path) -> None:
    words: list[int | str] = [len(case.size)]
    for sizes, filler in ((case.offset, 0), (case.size, 1), (case.local or [], 0)):
        words += [*sizes, *[filler] * (3 - len(sizes))]
    words += [_describe(each, case) for each in case.arguments]
    parts = [f"-cl-std=CL3.0 -w {case.options}\n{' '.join(map(str, words))}\n".encode()]
    for name, before in case.buffers().items():
        parts += [before.tobytes(), expected[name].tobytes()]
    case.save(folder / f"{case.name}.cl", {})
    (folder / f"{case.name}.bin").write_bytes(b"".join(parts))
