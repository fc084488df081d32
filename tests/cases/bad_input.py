"""Ordinary mistakes. More than the spec asks: the host lives, is told, and can go on working."""

import contextlib
import os
import struct
from pathlib import Path

import numpy as np
import pyopencl as cl

from harness import (
    Status,
    build,
    context,
    driver_works,
    expect,
    expect_build_failure,
    expect_error,
    finish,
    from_binary,
    ints,
    kernel,
    launch,
    new_context,
    noise,
    queue,
    spawn,
)

FILL = "kernel void k(global int *out, int value) { out[get_global_id(0)] = value + get_global_id(0); }"


def _new_context_works() -> None:
    new_context()
    driver_works()


def syntax_error() -> None:
    """The build fails and the log gives the line."""
    expect_build_failure("\n" * 36 + "kernel void k(global int *out) { *out = 1 +; }", ":37:")
    driver_works()


def undefined_function() -> None:
    """Calling a function that is declared but never defined fails the build, and the log names it."""
    expect_build_failure(
        "int blend(int); kernel void k(global int *out) { *out = blend(*out); }", "blend"
    )
    driver_works()


def recursion() -> None:
    """A recursive function fails the build, and the log says why."""
    expect_build_failure(
        """
    int paths(int n) { return n < 2 ? 1 : paths(n - 1) * 3 + paths(n - 2) * paths(n / 2); }
    kernel void k(global int *v) { v[get_global_id(0)] = paths(v[get_global_id(0)]); }""",
        "recurs",
    )
    driver_works()


def deep_nesting() -> None:
    """10,000 nested parentheses, blocks or ifs give the right answer or a build log."""
    for body in (
        "*v = " + "(" * 10_000 + "7" + ")" * 10_000 + ";",
        "{" * 10_000 + "*v = 7;" + "}" * 10_000,
        "if (*v) " * 10_000 + "*v = 7;",
    ):
        source, v = f"kernel void k(global int *v) {{ {body} }}", ints(1)
        try:
            k = kernel(source)
        except cl.Error:
            expect_build_failure(source)
        else:
            launch(k, 1, 1, v)
            expect(v, 7)
    driver_works()


def gigabyte_private_array() -> None:
    """A 1 GiB private array gives the right answer or an error."""
    v = noise(64, 1 << 28)
    want = v + 1
    with contextlib.suppress(cl.Error):
        launch(
            """
        kernel void k(global int *v) {
            volatile int table[1 << 28];
            int g = get_global_id(0);
            table[v[g]] = v[g];
            v[g] = table[v[g]] + 1;
        }""",
            64,
            16,
            v,
        )
        expect(v, want)
    _new_context_works()


def too_much_local_memory() -> None:
    """A local argument larger than the device's local memory is an error."""
    k = kernel("""
    kernel void k(local int *tile, global int *out, int last) {
        tile[last - get_local_id(0)] = 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = tile[last];
    }""")
    size = 64 * queue().device.local_mem_size
    expect_error(lambda: launch(k, 16, 16, cl.LocalMemory(size), ints(16), size // 4 - 1))
    driver_works()


def _save_binary() -> None:
    Path("binary").write_bytes(build(FILL).get_info(cl.program_info.BINARIES)[0])


def _foreign_binary() -> bytes:
    """A program binary of which this process's cache holds no copy."""
    finish(spawn(_save_binary, XDG_CACHE_HOME=str(Path.home() / "elsewhere")))
    return Path("binary").read_bytes()


def _fills(binary: bytes) -> None:
    out = ints(32)
    launch(cl.Kernel(from_binary(binary), "k"), 32, 16, out, 5)
    expect(out, 5 + np.arange(32))


def truncated_binary() -> None:
    """A program binary cut short is refused, and the whole one still loads."""
    binary = _foreign_binary()
    for length in (1, 16, 100, len(binary) // 2, len(binary) * 9 // 10):
        expect_error(
            lambda: from_binary(binary[:length]),
            Status.INVALID_BINARY,
            Status.BUILD_PROGRAM_FAILURE,
        )
    _fills(binary)


def bit_flipped_binary() -> None:
    """A program binary with one bit flipped is refused or still right, and the intact one still loads."""
    binary = _foreign_binary()
    for bit in noise(48, 8 * len(binary)):
        damaged = bytearray(binary)
        damaged[bit // 8] ^= 1 << bit % 8
        with contextlib.suppress(cl.Error):
            _fills(bytes(damaged))
    _fills(binary)


def garbage_spirv() -> None:
    """Text, or a SPIR-V header followed by nonsense, is refused as IL."""
    header = struct.pack("<5I", 0x07230203, 0x00010000, 0, 100, 0)
    for il in (
        FILL.encode(),
        header[:6],
        header + bytes(64),
        header + noise(400, 256, np.uint8).tobytes(),
    ):
        expect_error(lambda: build(cl._cl._create_program_with_il(context(), il)))
    driver_works()


def unset_argument() -> None:
    """Launching with an argument never set is CL_INVALID_KERNEL_ARGS."""
    expect_error(lambda: launch(FILL, 8, None, ints(8)), Status.INVALID_KERNEL_ARGS)
    driver_works()


def wrong_argument_size() -> None:
    """A scalar, buffer, vector or struct argument of the wrong size is CL_INVALID_ARG_SIZE."""
    k = kernel("""
    typedef struct { int cell[5]; } Row;
    kernel void k(int n, global int *out, float3 v, Row row) { *out = n + v.z + row.cell[4]; }""")
    for index, size in ((0, 8), (0, 2), (1, 4), (2, 12), (3, 16)):
        try:
            expect_error(lambda: k.set_arg(index, bytes(size)), Status.INVALID_ARG_SIZE)
        except AssertionError as error:
            raise AssertionError(f"{size} bytes for argument {index}: {error}") from None
    driver_works()


def integer_division_does_not_trap() -> None:
    """x / 0 and INT_MIN / -1 give some value, and leave the other work-items' results right."""
    a, b, out = noise(64, 9999), 1 + noise(64, 9, seed=2), ints(128)
    b[::5] = 0
    a[3::10], b[3::10] = -(2**31), -1
    k = kernel("""
    kernel void k(global const int *a, global const int *b, global int *out) {
        int g = get_global_id(0);
        vstore2((int2)(a[g] / b[g], a[g] % b[g]), g, out);
    }""")
    for local in (1, 32):
        out[:] = -1
        launch(k, 64, local, a, b, out)
        expect(out.reshape(64, 2)[b > 0], np.transpose(np.divmod(a[b > 0], b[b > 0])))


def null_store() -> None:
    """In checked mode, storing through a null buffer argument makes the launch end in error."""
    os.environ["LANEWISE_CHECK"] = "1"
    k = kernel(FILL)
    expect_error(lambda: launch(k, 64, 16, None, 1))
    _new_context_works()


def far_out_of_bounds_store() -> None:
    """In checked mode, one work-item storing terabytes past its buffer makes the launch end in error."""
    os.environ["LANEWISE_CHECK"] = "1"
    k = kernel(
        "kernel void k(global int *out, global const long *at) { out[at[get_global_id(0)]] = 1; }"
    )
    at = np.arange(64, dtype=np.int64)
    at[37] = 1 << 40
    expect_error(lambda: launch(k, 64, 16, ints(64), at))
    _new_context_works()


def barrier_reached_by_some() -> None:
    """A barrier that only some work-items reach ends, with or without an error."""
    for body in (
        "if (g >= n) return; barrier(CLK_GLOBAL_MEM_FENCE); v[g] = 1;",
        "for (int i = 0; i < g % n; i++) { v[g] += i; barrier(CLK_GLOBAL_MEM_FENCE); }",
    ):
        k = kernel(f"kernel void k(global int *v, int n) {{ int g = get_global_id(0); {body} }}")
        with contextlib.suppress(cl.Error):
            launch(k, 128, 64, ints(128), 37)
        _new_context_works()


def spin_lock_per_work_item() -> None:
    """A lock taken by every work-item, which the spec allows to hang, ends with the right count."""
    state = ints(2, 0)
    launch(
        """
    kernel void k(volatile global int *state) {
        while (atomic_cmpxchg(&state[0], 0, 1)) {}
        atomic_xchg(&state[1], atomic_add(&state[1], 0) + 1);
        atomic_xchg(&state[0], 0);
    }""",
        256,
        64,
        state,
    )
    expect(state, [0, 256])
