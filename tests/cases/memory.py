"""Addresses: stack use, page ends, wrapping indices and alignment."""

import ctypes
import mmap

import numpy as np
import pyopencl as cl

from harness import context, expect, ints, kernel, launch, libc, noise, queue


def _in_place(array: np.ndarray) -> cl.Buffer:
    return cl.Buffer(context(), cl.mem_flags.USE_HOST_PTR, hostbuf=array)


def large_private_arrays() -> None:
    """16 KiB of private data per work-item survives a barrier in a group as large as the kernel allows."""
    k = kernel("""
    kernel void k(global int *v) {
        int g = get_global_id(0), table[4096];
        for (int i = 0; i < 4096; i++) table[i] = i ^ g;
        table[v[g]] += 7;
        barrier(CLK_LOCAL_MEM_FENCE);
        v[g] = table[v[g]] + table[4095 - v[g]];
    }""")
    local = min(
        1024, k.get_work_group_info(cl.kernel_work_group_info.WORK_GROUP_SIZE, queue().device)
    )
    v, g = noise(2 * local, 4096), np.arange(2 * local)
    want = (v ^ g) + 7 + ((4095 - v) ^ g)
    launch(k, 2 * local, local, v)
    expect(v, want)


def guarded_access_at_page_ends() -> None:
    """Work-items that fail a bounds check touch nothing, though forbidden pages lie on both sides."""
    page = mmap.PAGESIZE
    pages = np.frombuffer(mmap.mmap(-1, 3 * page), np.uint8)
    for guard in (0, 2 * page):
        expect(
            libc.mprotect(ctypes.c_void_p(pages.ctypes.data + guard), ctypes.c_size_t(page), 0), 0
        )
    for name, dtype in (
        ("uchar", np.uint8),
        ("short", np.int16),
        ("int", np.int32),
        ("long", np.int64),
    ):
        data = pages[page : 2 * page].view(dtype)
        data[:] = noise(data.size, 100)
        want, out = data.copy(), ints(data.size + 64)
        buffer = _in_place(data)
        launch(
            f"""
        kernel void k(global {name} *data, global int *out, int n) {{
            int g = get_global_id(0), i = g - 3;
            out[g] = i >= 0 && i < n ? data[i]++ : -2;
        }}""",
            out.size,
            64,
            buffer,
            out,
            data.size,
        )
        expect(out, np.concatenate([ints(3, -2), want, ints(61, -2)]))
        after = np.empty_like(want)
        cl.enqueue_copy(queue(), after, buffer)
        expect(after, want + 1)


def narrow_indices_wrap() -> None:
    """8-, 16- and 32-bit unsigned indices wrap even in the middle of a run of consecutive work-items."""
    table, out = noise(65536, 1 << 20), ints(4 * 64)
    launch(
        """
    kernel void k(global const int *table, global int *out, uint base) {
        uint g = get_global_id(0), i = base + g;
        vstore4((int4)(table[(uchar)i], table[(ushort)i], g < 5 ? -1 : table[i],
                       (table + 128)[as_char((uchar)(i + 128))]), g, out);
    }""",
        64,
        64,
        table,
        out,
        np.uint32(2**32 - 5),
    )
    expect(
        out,
        [
            (table[i % 256], table[i], table[i] if i >= 0 else -1, table[i % 256])
            for i in range(-5, 59)
        ],
    )


def offsets_beyond_four_gib() -> None:
    """Loads and stores land in the right place 2 GiB and 4 GiB into a (sparse) buffer."""
    data = np.frombuffer(mmap.mmap(-1, 2**32 + 65536, flags=mmap.MAP_PRIVATE), np.int32)
    places = np.concatenate([edge + np.arange(-11, 21) for edge in (64, 2**29, 2**30)]).astype(
        np.uint32
    )
    data[places] = np.arange(96)
    buffer, out = _in_place(data), ints(96)
    launch(
        "kernel void k(global int *data, uint first) { data[first + (uint)get_global_id(0)] += 1000; }",
        32,
        32,
        buffer,
        places[64],
    )
    launch(
        """
    kernel void k(global const int *data, global const uint *places, global int *out) {
        int g = get_global_id(0);
        out[g] = data[places[g]] + data[(int)places[95 - g]] + ((global const uchar *)data)[3u << 30 | g];
    }""",
        96,
        32,
        buffer,
        places,
        out,
    )
    want = np.arange(96) + 1000 * (np.arange(96) >= 64)
    expect(out, want + want[::-1])


def local_memory_alignment() -> None:
    """Local arrays and local arguments are aligned for their type and apart, even after odd-sized ones."""
    out = np.zeros(2 * 8, np.int64)
    launch(
        """
    kernel void k(local char *a, local long16 *b, local char *c, local float3 *d, global long *out) {
        local char e[5];
        local double8 f[4];
        int l = get_local_id(0), m = 3 - l;
        a[l] = 1; b[l] = 10 * l; c[l] = 2; d[l] = 100 * l; e[l] = 3; f[l] = 1000 * l;
        barrier(CLK_LOCAL_MEM_FENCE);
        volatile size_t at[] = {(size_t)b, (size_t)d, (size_t)f};
        long sum = a[m] + b[m].sf + c[m] + (long)d[m].z + e[m] + (long)f[m].s7;
        vstore2((long2)(sum, at[0] % 128 + at[1] % 16 + at[2] % 64), get_global_id(0), out);
    }""",
        8,
        4,
        *(cl.LocalMemory(size) for size in (7, 4 * 128, 9, 4 * 16)),
        out,
    )
    expect(out, [(6 + 1110 * (3 - g % 4), 0) for g in range(8)])
