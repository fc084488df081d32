"""What the cases share. The driver is loaded on import and first called by context()."""

import ctypes
import functools
import os
import runpy
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

# Load the driver before numpy does: some drivers need the C++ runtime they ship with.
ctypes.CDLL(os.environ["OCL_ICD_VENDORS"])

import numpy as np  # noqa: E402
import pyopencl as cl  # noqa: E402

Size = int | tuple[int, ...] | None
Program = cl._cl._Program  # The bare object: no added options, no PyOpenCL cache.
Status = cl.status_code
libc = ctypes.CDLL(None)


@functools.cache
def context() -> cl.Context:
    (platform,) = cl.get_platforms()
    return cl.Context(platform.get_devices()[:1])


@functools.cache
def queue() -> cl.CommandQueue:
    return cl.CommandQueue(context())


def new_context() -> None:
    """Release the shared queue and context; their next use makes new ones."""
    queue.cache_clear()
    context.cache_clear()


def describe_driver() -> None:
    device = queue().device
    print(f"{device.platform.name}, driver {device.driver_version}, on {device.name}")


def _program_of(source: str | bytes) -> Program:
    if isinstance(source, str):
        return Program(context(), source)
    # Newer PyOpenCL takes only text.
    create = ctypes.CDLL("libOpenCL.so.1").clCreateProgramWithSource
    create.restype = ctypes.c_void_p
    text = ctypes.byref(ctypes.c_char_p(source))
    handle = create(ctypes.c_void_p(context().int_ptr), 1, text, None, None)
    return Program.from_int_ptr(handle, retain=False)


def build(source: str | bytes | Program, options: str = "") -> Program:
    program = source if isinstance(source, Program) else _program_of(source)
    try:
        program._build(options.encode())
    except cl.Error as error:
        error.add_note("build log: " + build_log(program))
        raise
    return program


def build_log(program: Program) -> str:
    return str(program.get_build_info(queue().device, cl.program_build_info.LOG)).strip()


def from_binary(binary: bytes) -> Program:
    return build(Program(context(), [queue().device], [binary]))


def kernel(source: str | bytes, options: str = "") -> cl.Kernel:
    """Build the source and return its kernel named k."""
    return cl.Kernel(build(source, options), "k")


def upload(array: np.ndarray) -> cl.Buffer:
    return cl.Buffer(context(), cl.mem_flags.COPY_HOST_PTR, hostbuf=array)


def download(buffer: cl.Buffer, dtype: type = np.int32) -> np.ndarray:
    raw = np.empty(buffer.size, np.uint8)
    cl.enqueue_copy(queue(), raw, buffer)
    return raw.view(dtype)


def enqueue(k: cl.Kernel, size: Size, local: Size, *args: Any, **extra: Any) -> cl.Event:
    """Set the arguments (a Python int is an OpenCL int, None a null buffer) and enqueue, without waiting."""
    for index, arg in enumerate(args):
        value = np.uintp(0) if arg is None else np.int32(arg) if isinstance(arg, int) else arg
        k.set_arg(index, value)
    shapes = [(s,) if isinstance(s, int) else s for s in (size, local)]
    return cl.enqueue_nd_range_kernel(queue(), k, *shapes, **extra)


def launch(k: cl.Kernel | str, size: Size, local: Size, *args: Any, **extra: Any) -> None:
    """Run a kernel, or source, to its end. Array arguments are copied in, then back in place."""
    passed = [upload(arg) if isinstance(arg, np.ndarray) else arg for arg in args]
    enqueue(kernel(k) if isinstance(k, str) else k, size, local, *passed, **extra).wait()
    for arg, buffer in zip(args, passed, strict=False):
        if isinstance(arg, np.ndarray):
            cl.enqueue_copy(queue(), arg, buffer)


def ints(count: int, value: int = -1) -> np.ndarray:
    return np.full(count, value, np.int32)


def noise(count: int, below: int, dtype: type = np.int32, seed: int = 1) -> np.ndarray:
    return np.random.RandomState(seed).randint(0, below, count).astype(dtype)


def expect(got: Any, want: Any) -> None:
    got, want = np.ravel(got), np.ravel(want)
    assert got.size == want.size, f"got {got.size} values, want {want.size}"
    bad = np.flatnonzero(got != want)
    assert not bad.size, (
        f"{bad.size} of {got.size} differ; at {bad[0]} got {got[bad[0]]}, want {want[bad[0]]}"
    )


def expect_error(action: Callable[[], object], *codes: int) -> None:
    """The action must end in an OpenCL error: one of the codes, if any are given."""
    try:
        action()
    except cl.Error as error:
        assert not codes or error.code in codes, (
            f"wrong error code {error.code}, want one of {codes}"
        )
    else:
        raise AssertionError("no error was reported")


def expect_build_failure(source: str, *mentions: str, options: str = "") -> None:
    """The build must fail, with a log that holds each of the mentions."""
    program = Program(context(), source)
    expect_error(lambda: build(program, options), Status.BUILD_PROGRAM_FAILURE)
    log = build_log(program)
    assert log and all(word in log.lower() for word in mentions), (
        f"log should mention {mentions}: {log!r}"
    )


def driver_works(factor: int = 3) -> None:
    """Build and check a small kernel; each factor makes a different program."""
    out = ints(64)
    launch(
        f"kernel void k(global int *o) {{ o[get_global_id(0)] = {factor} * get_global_id(0); }}",
        64,
        16,
        out,
    )
    expect(out, factor * np.arange(64))


def spawn(function: Callable[[], None], first: str = "pass", **env: str) -> subprocess.Popen[str]:
    """Start a top-level function in a new process; the statement `first` runs before the driver loads."""
    command = [
        sys.executable,
        "-c",
        f"{first}; import harness; harness.main()",
        function.__code__.co_filename,
        function.__name__,
    ]
    return subprocess.Popen(
        command, env=os.environ | env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def finish(child: subprocess.Popen[str]) -> str:
    """Wait for a child and return what it printed. If a signal ended it, die the same way."""
    output, errors = child.communicate()
    if child.returncode < 0:
        print(errors, end="", flush=True)
        libc.signal(-child.returncode, None)
        signal.raise_signal(-child.returncode)
    assert child.returncode == 0, f"child process exited with {child.returncode}\n{errors}"
    return output


def main() -> None:
    """Call FILE's function NAME; write any traceback, or nothing, to OUTCOME if given."""
    file, name, *outcome = sys.argv[1:]
    failure = ""
    try:
        runpy.run_path(file)[name]()
    except Exception:
        if not outcome:
            raise
        failure = traceback.format_exc()
    for path in outcome:
        Path(path).write_text(failure)
