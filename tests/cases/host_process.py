"""The driver as a guest in somebody else's process. Some of this the spec leaves open."""

import ctypes
import mmap
import os
import signal
import threading
from pathlib import Path

import numpy as np
import pyopencl as cl

from harness import (
    context,
    download,
    driver_works,
    enqueue,
    expect,
    expect_error,
    finish,
    ints,
    kernel,
    launch,
    libc,
    new_context,
    queue,
    spawn,
    upload,
)

INCREMENT = "kernel void k(global int *v) { v[get_global_id(0)] += 1; }"
COMPLETE = cl.command_execution_status.COMPLETE


def _resident_mib() -> float:
    libc.malloc_trim(0)
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE / 2**20


def loads_after_host_libraries() -> None:
    """The driver is found by a host that has already loaded the system's C++ runtime."""
    finish(spawn(driver_works, first="import ctypes; ctypes.CDLL('libstdc++.so.6')"))


def fork_after_first_use() -> None:
    """A forked child gets right answers or an OpenCL error, never a hang, and the parent carries on."""
    driver_works()
    child = os.fork()
    if child == 0:
        code = 1
        try:
            signal.alarm(15)
            new_context()
            driver_works(5)
            code = 0
        except cl.Error:
            code = 0
        finally:
            os._exit(code)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code == 0, (
        "the child hung" if code == -signal.SIGALRM else f"the child ended with {code}"
    )
    driver_works(7)


def _exit_while_busy() -> None:
    k = kernel("""
    kernel void k(global uint *v) {
        uint x = v[get_global_id(0)];
        for (int i = 0; i < 2000; i++) x = x * x + i;
        v[get_global_id(0)] = x;
    }""")
    buffer = upload(ints(4096))
    for local in (8, 16, 32, 64) * 10:
        enqueue(k, 4096, local, buffer)
    queue().flush()
    libc.usleep(int(os.environ["DELAY_US"]))
    libc.exit(0)


def exit_with_work_in_flight() -> None:
    """Calling exit() while kernels are still being compiled or run ends the process cleanly."""
    for delay in (0, 3_000, 20_000, 60_000, 150_000):
        finish(
            spawn(
                _exit_while_busy, DELAY_US=str(delay), XDG_CACHE_HOME=str(Path.home() / str(delay))
            )
        )


# The word of fenv_t with the modes, their bits, and those for rounding up and flushing.
_WORD, _MODES, _UP_AND_FLUSH = {
    "x86_64": (7, 0xE040, 0xC040),
    "aarch64": (0, 0x1C00000, 0x1400000),
}[os.uname().machine]


def _float_modes(modes: int | None = None) -> int:
    """Read, and first set if given, this thread's rounding and denormal modes."""
    libm, env = ctypes.CDLL("libm.so.6"), (ctypes.c_uint32 * 8)()
    libm.fegetenv(env)
    if modes is not None:
        env[_WORD] = env[_WORD] & ~_MODES | modes
        libm.fesetenv(env)
    return int(env[_WORD]) & _MODES


def float_modes_stay_apart() -> None:
    """The host's rounding and flush-to-zero modes never reach a kernel, nor a kernel's the host."""
    source = "kernel void k(global float *v) { int g = get_global_id(0); v[g] = v[g] * v[g + 2] + v[g + 4]; }"
    inputs = np.array([1, 2.0**-126, 1, 0.5, 2.0**-30, 0], np.float32)
    want = [0x3F800000, 0x00400000]  # 1 rounded to nearest, and the denormal 2**-127.
    for modes, options in ((_UP_AND_FLUSH, ""), (0, "-cl-denorms-are-zero"), (0, "")):
        v = inputs.copy()
        _float_modes(modes)
        launch(kernel(source, options), 2, 1, v)
        expect(_float_modes(), modes)
        if not options:
            checked = 2 if queue().device.single_fp_config & cl.device_fp_config.DENORM else 1
            expect(v.view(np.uint32)[:checked], want[:checked])


def host_keeps_its_signals() -> None:
    """Handlers set before the driver starts still get the host's own signals."""
    wanted = [
        signal.SIGINT,
        signal.SIGTERM,
        signal.SIGUSR1,
        signal.SIGUSR2,
        signal.SIGPIPE,
        signal.SIGSEGV,
        signal.SIGBUS,
        signal.SIGILL,
        signal.SIGFPE,
    ]
    seen: list[int] = []
    for number in wanted:
        signal.signal(number, lambda number, _: seen.append(number))
    for factor, number in enumerate(wanted):
        driver_works(factor)
        signal.raise_signal(number)
    assert seen == wanted, (
        f"the host never saw {[number.name for number in wanted if number not in seen]}"
    )


def launches_do_not_leak() -> None:
    """40,000 rounds of create, launch, map and release grow the process by less than 4 MiB."""
    k = kernel(INCREMENT)

    def rounds(count: int) -> float:
        for _ in range(count):
            buffer = upload(ints(64, 1))
            enqueue(k, 64, 16, buffer)
            view, _ = cl.enqueue_map_buffer(queue(), buffer, cl.map_flags.READ, 0, 64, np.int32)
            assert view[63] == 2
            view.base.release(queue())
        queue().finish()
        return _resident_mib()

    before = rounds(4_000)
    growth = rounds(40_000) - before
    assert growth < 4, f"grew by {growth:.1f} MiB"


def builds_do_not_leak() -> None:
    """Building, running and releasing 50 more programs grows the process by less than 10 MiB."""
    for factor in range(10):
        driver_works(factor)
    before = _resident_mib()
    for factor in range(10, 60):
        driver_works(factor)
    growth = _resident_mib() - before
    assert growth < 10, f"grew by {growth:.1f} MiB"


def failed_user_event() -> None:
    """A command waiting on a user event that fails does not run, ends in error and calls its callback."""
    k, buffer, called = kernel(INCREMENT), upload(ints(16, 0)), threading.Event()
    spare = cl.CommandQueue(context())
    gate = cl.UserEvent(context())
    event = enqueue(k, 16, None, buffer, wait_for=[gate])
    statuses: list[int] = []

    def on_end(status: int) -> None:
        statuses.append(status)
        called.set()

    event.set_callback(COMPLETE, on_end)
    queue().flush()
    gate.set_status(-1234)
    expect_error(event.wait, cl.status_code.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    assert event.command_execution_status < 0, "the command did not end in error"
    out = ints(16)
    cl.enqueue_copy(spare, out, buffer)
    expect(out, ints(16, 0))
    assert called.wait(5), "the callback was never called"
    assert statuses[0] < 0, f"the callback got status {statuses[0]}"


def callbacks_call_the_driver() -> None:
    """A callback may complete a user event and release its own event, 200 links in a chain."""
    api, pointer = ctypes.CDLL("libOpenCL.so.1"), ctypes.c_void_p

    @ctypes.CFUNCTYPE(None, pointer, ctypes.c_int, pointer)
    def open_gate(event: int, status: int, gate: int) -> None:
        api.clSetUserEventStatus(pointer(gate), status)
        api.clReleaseEvent(pointer(event))

    k, buffer = kernel(INCREMENT), upload(ints(16, 0))
    gates = [cl.UserEvent(context()) for _ in range(201)]
    for gate, following in zip(gates, gates[1:], strict=False):
        event = enqueue(k, 16, None, buffer, wait_for=[gate])
        api.clRetainEvent(pointer(event.int_ptr))
        expect(
            api.clSetEventCallback(
                pointer(event.int_ptr), COMPLETE, open_gate, pointer(following.int_ptr)
            ),
            0,
        )
    queue().flush()
    gates[0].set_status(COMPLETE)
    gates[-1].wait()
    expect(download(buffer), ints(16, 200))
    libc.usleep(200_000)  # Let the last callback return before Python frees it.
