"""What goes into a launch: argument layouts, ranges, calls and printf operands."""

import struct

import numpy as np
import pyopencl as cl

from harness import (
    Status,
    build,
    download,
    enqueue,
    expect,
    expect_error,
    finish,
    ints,
    kernel,
    launch,
    noise,
    queue,
    spawn,
    upload,
)


def structs_by_value() -> None:
    """Small, mixed and large structs arrive whole, and each work-item changes only its own copy."""
    k = kernel("""
    typedef struct { double re, im; } Pair;
    typedef struct { char tag; float weight; short count; } Mixed;
    typedef struct { char tag; int4 corner; int table[40]; } Large;
    kernel void k(char first, Pair p, Mixed m, Large big, short last, global int *out) {
        int g = get_global_id(0);
        big.table[g % 40] += g;
        m.count += g;
        int fields[] = {first, p.re, p.im, m.tag, m.weight, m.count, big.tag, big.corner.w,
                        big.table[g % 40], big.table[(g + 1) % 40], last};
        for (int i = 0; i < 11; i++) out[11 * g + i] = fields[i];
    }""")
    expect(k.num_args, 6)
    out = ints(11 * 96)
    launch(
        k,
        96,
        32,
        np.int8(-3),
        struct.pack("<2d", 10, 20),
        struct.pack("<b3xfh2x", 5, 6, 7),
        struct.pack("<b15x44i", 8, 1, 2, 3, 4, *range(100, 140)),
        np.int16(-9),
        out,
    )
    expect(
        out,
        [
            [-3, 10, 20, 5, 6, 7 + g, 8, 4, 100 + g % 40 + g, 100 + (g + 1) % 40, -9]
            for g in range(96)
        ],
    )


def vectors_by_value() -> None:
    """Three-element and very wide vectors arrive whole between one-byte arguments."""
    out = np.zeros(20 * 16, np.int64)
    launch(
        """
    kernel void k(char a, char3 b, short3 c, char d, float3 e, double3 f, char h, long16 i, global long *out) {
        long g = get_global_id(0);
        vstore16(g + (long16)(a, convert_long3(b), convert_long3(c), d, convert_long3(e),
                              convert_long3(f), h, i.sf), g, out);
    }""",
        20,
        None,
        np.int8(1),
        struct.pack("<4b", 2, 3, 4, -1),
        struct.pack("<4h", 5, 6, 7, -1),
        np.int8(8),
        struct.pack("<4f", 9, 10, 11, -1),
        struct.pack("<4d", 12, 13, 14, -1),
        np.int8(15),
        struct.pack("<16q", *range(1, 17)),
        out,
    )
    expect(out, np.arange(20)[:, None] + np.arange(1, 17))


def aliased_buffers() -> None:
    """One buffer may be passed twice, and writes through its sub-buffers show in the parent."""
    k = kernel("""
    kernel void k(global int *a, global int *b) {
        int g = get_global_id(0), before = b[g];
        a[g] += 1;
        a[g] += b[g] + before;
    }""")
    step = queue().device.mem_base_addr_align // 8
    n = step // 4
    want = noise(4 * n, 1000)
    whole = upload(want)
    launch(k, 4 * n, None, whole, whole)
    want = 3 * want + 2
    for target, source in ((1, 3), (0, 1)):
        parts = [whole.get_sub_region(index * step, step - 4) for index in (target, source)]
        launch(k, n - 1, None, *parts)
        want[target * n :][: n - 1] += 1 + 2 * want[source * n :][: n - 1]
    expect(download(whole), want)


def empty_range() -> None:
    """A range with a zero in any dimension completes as a kernel command and runs nothing."""
    k, buffer = kernel("kernel void k(global int *runs) { atomic_inc(runs); }"), upload(ints(1, 0))
    for size in ((0,), (8, 0), (4, 0, 4)):
        event = enqueue(k, size, None, buffer)
        event.wait()
        expect(event.command_type, cl.command_type.NDRANGE_KERNEL)
    expect(download(buffer), 0)


def global_offsets() -> None:
    """Offsets reach the global ids, also when those cross 2**31 or 2**32."""
    k = kernel("""
    kernel void k(global ulong *out) {
        size_t x = get_global_id(0), y = get_global_id(1);
        size_t at = (y - get_global_offset(1)) * get_global_size(0) + x - get_global_offset(0);
        vstore2((ulong2)(x, y), at, out);
    }""")
    out = np.zeros(2 * 42 * 3, np.uint64)
    for x0 in (5, 2**31 - 9, 2**32 - 9):
        launch(k, (42, 3), (21, 1), out, global_work_offset=(x0, 7))
        expect(out, [(x0 + x, 7 + y) for y in range(3) for x in range(42)])


def non_uniform_groups() -> None:
    """Edge groups are smaller and their barriers work; a device without the feature says so."""
    k = kernel(
        """
    kernel void k(global int *out) {
        local int tile[64];
        int l = get_local_linear_id(), n = get_local_size(0) * get_local_size(1);
        tile[l] = get_global_linear_id();
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_linear_id()] = tile[n - 1 - l];
    }""",
        "-cl-std=CL3.0",
    )
    out = ints(37 * 9)
    if not queue().device.non_uniform_work_group_support:
        expect_error(lambda: launch(k, (37, 9), (16, 4), out), Status.INVALID_WORK_GROUP_SIZE)
        return
    launch(k, (37, 9), (16, 4), out)
    want = np.arange(37 * 9).reshape(9, 37)
    for y in range(0, 9, 4):
        for x in range(0, 37, 16):
            want[y : y + 4, x : x + 16] = want[y : y + 4, x : x + 16][::-1, ::-1].copy()
    expect(out, want)


def kernel_calls_kernel() -> None:
    """A kernel with a barrier and a struct argument works both when launched and when called."""
    program = build("""
    typedef struct { int scale, shift; } Line;
    kernel void mirror(global int *v, local int *tile, Line line) {
        int l = get_local_id(0);
        tile[l] = v[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        v[get_global_id(0)] = line.scale * tile[get_local_size(0) - 1 - l] + line.shift;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    kernel void k(global int *v, local int *tile, int times) {
        for (int i = 0; i < times; i++) mirror(v, tile, (Line){2, i});
    }""")
    v = noise(60, 100)
    want = 5 * (8 * v + 4) + 1  # Four mirrorings cancel out.
    launch(cl.Kernel(program, "k"), 60, 20, v, cl.LocalMemory(80), 3)
    launch(cl.Kernel(program, "mirror"), 60, 20, v, cl.LocalMemory(80), struct.pack("<2i", 5, 1))
    expect(v, want)


def _print_from_kernel() -> None:
    launch(
        r"""
    kernel void k(void) {
        int g = get_global_id(0);
        if (g % 7 == 3) printf("%03d|%-4s|%+.2f|%#x|%c|100%%\n", g, "ab", g / 4.0f, g, 'A' + g);
        if (g == 0) {
            printf("%v3hhd %v2hu\n", (char3)(-1, 2, -3), (ushort2)(65535, 1));
            printf("%v8lx\n", (ulong8)(1, 2, 3, 4, 5, 6, 7, 0xfedcba9876543210));
            printf("%.1v4hlf %.1v3lf\n", (float4)(0.5f, -1, 2, 3), (double3)(4, 5, 6.5));
            printf("%ld %e %g %5.2s|\n", LONG_MIN, 1536.0f, 0.25f, "xyz");
        }
    }""",
        32,
        16,
    )
    queue().finish()


def printf_formats() -> None:
    """printf honours flags and vector formats, and prints once for each work-item that calls it."""
    want = [f"{g:03d}|ab  |{g / 4:+.2f}|{g:#x}|{chr(65 + g)}|100%" for g in range(3, 32, 7)] + [
        "-1,2,-3 65535,1",
        "1,2,3,4,5,6,7,fedcba9876543210",
        "0.5,-1.0,2.0,3.0 4.0,5.0,6.5",
        "-9223372036854775808 1.536000e+03 0.25    xy|",
    ]
    expect(sorted(finish(spawn(_print_from_kernel)).splitlines()), sorted(want))
