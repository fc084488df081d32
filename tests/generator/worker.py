"""Runs cases on the driver, in a process whose settings are fixed and which may crash.

Reads a pickled list of cases, and for each writes its buffers, or what went wrong, as a pickle.
"""

from __future__ import annotations

import ctypes
import mmap
import os
import pickle
import signal
import subprocess
import sys
import tempfile

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

from generator.case import Buffers, Case

SECONDS_PER_CASE = 120
_libc = ctypes.CDLL(None)


def fenced(contents: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A copy between two unmapped pages, so that reading past a whole number of pages faults."""
    page = mmap.PAGESIZE
    length = -(-contents.size // page) * page
    pages = np.frombuffer(mmap.mmap(-1, length + 2 * page), np.uint8)
    for start in (0, page + length):
        _libc.mprotect(ctypes.c_void_p(pages.ctypes.data + start), ctypes.c_size_t(page), 0)
    copy = pages[page : page + contents.size]
    copy[:] = contents
    return copy


def spirv_of(source: str, options: str, compiler: str) -> bytes:
    with tempfile.NamedTemporaryFile("w", suffix=".cl") as file:
        print(source, file=file, flush=True)
        command = [compiler, "compile", file.name, "--target", "spirv", "-o", "-"]
        result = subprocess.run(command + options.split(), capture_output=True)
    if result.returncode:
        raise RuntimeError(f"the build failed: {result.stderr.decode(errors='replace')}")
    return result.stdout


def run(queue: cl.CommandQueue, case: Case) -> Buffers:
    options = f"-cl-std=CL3.0 -w {case.options}"
    if compiler := os.environ.get("SPIRV_COMPILER"):
        module = spirv_of(case.source, options, compiler)
        program = cl._cl._create_program_with_il(queue.context, module)
    else:
        program = cl._cl._Program(queue.context, case.source)
    try:
        program._build(options.encode())
    except cl.Error as error:
        log = program.get_build_info(queue.device, cl.program_build_info.LOG)
        raise RuntimeError(f"the build failed: {log}") from error
    kernel, results = cl.Kernel(program, "k"), case.buffers()
    buffers = {
        name: cl.Buffer(queue.context, cl.mem_flags.USE_HOST_PTR, hostbuf=fenced(contents))
        for name, contents in results.items()
    }
    for place, each in enumerate(case.arguments):
        if each.owns_buffer or each.same_as:
            kernel.set_arg(place, buffers[each.same_as or each.name])
        else:
            kernel.set_arg(
                place, cl.LocalMemory(each.bytes) if each.count else np.int32(each.value)
            )
    cl.enqueue_nd_range_kernel(queue, kernel, case.size, case.local, case.offset).wait()
    for name, buffer in buffers.items():
        cl.enqueue_copy(queue, results[name], buffer)
    return results


def main() -> None:
    (platform,) = cl.get_platforms()
    assert platform.name == "Lanewise"
    context = cl.Context(platform.get_devices())
    queue = cl.CommandQueue(context)
    for case in pickle.load(sys.stdin.buffer):
        signal.alarm(SECONDS_PER_CASE)
        outcome: Buffers | str
        try:
            outcome = run(queue, case)
        except (cl.Error, RuntimeError) as error:
            outcome = f"error: {error}"
        sys.stdout.buffer.write(pickle.dumps(outcome))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
