"""Tables that fit in registers are permuted rather than gathered from."""

import numpy as np
import pytest

from builtin_checks import TYPES


@pytest.mark.parametrize("words", [2, 16, 17, 33, 64, 65])
def test_constant_and_local_tables(device, words):
    values = 7 * np.arange(words, dtype=np.int32) ** 2 + 1
    source = f"""
    constant int fixed[] = {{{", ".join(map(str, values))}}};
    kernel void k(global int *v, int skip) {{
        local int changing[{words}];
        int i = v[get_global_id(0)], sum = i % 5 ? (fixed + skip)[i - skip] : 0;
        for (int round = 1; round < 3; round++) {{
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int j = get_local_id(0); j < {words}; j += get_local_size(0)) changing[j] = j * round;
            barrier(CLK_LOCAL_MEM_FENCE);
            sum += changing[i];
        }}
        v[get_global_id(0)] = sum;
    }}"""
    indices = np.random.default_rng(1).integers(0, words, 400, dtype=np.int32)
    out = indices.copy()
    device.launch(source, 400, 40, out, 1)
    np.testing.assert_array_equal(out, np.where(indices % 5, values[indices], 0) + 3 * indices)


@pytest.mark.parametrize(
    ("type", "count"), [("uchar", 3), ("char", 65), ("uchar", 256), ("short", 127), ("ushort", 129)]
)
def test_tables_of_bytes_and_shorts(device, type, count):
    rng = np.random.default_rng(1)
    values = rng.integers(0, 1 << 16, count).astype(TYPES[type])
    source = f"""
    constant {type} table[] = {{{", ".join(map(str, values))}}};
    kernel void k(global int *v, int skip) {{
        v[get_global_id(0)] = (table + skip)[v[get_global_id(0)] - skip];
    }}"""
    indices = rng.integers(0, count, 2000, dtype=np.int32)
    out = indices.copy()
    device.launch(source, len(out), None, out, 1)
    np.testing.assert_array_equal(out, values[indices])


def test_buffers_of_changing_size_and_alignment(python):
    script = """
        import mmap, ctypes, numpy as np, pyopencl as cl
        from device import Device

        device = Device()
        kernel = device.kernel('''
            kernel void k(global int *v, global const uchar *table) {
                v[get_global_id(0)] = table[v[get_global_id(0)]];
            }''')
        # The tables end where a page begins that cannot be read.
        pages = np.frombuffer(mmap.mmap(-1, 8192), np.uint8)
        pages[:4096] = np.arange(4096) * 7
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(pages.ctypes.data + 4096), 4096, 0) == 0
        for size in [256, 8, 256, 100, 77, 260, 4000, 12, 16, 20]:
            table = pages[4096 - size : 4096]
            buffer = cl.Buffer(device.context, cl.mem_flags.USE_HOST_PTR, hostbuf=table)
            indices = np.random.default_rng(1).integers(0, size, 2048, dtype=np.int32)
            out = indices.copy()
            device.launch(kernel, len(out), None, out, buffer)
            assert (out == table[indices]).all(), size
    """
    python(script, env={"LANEWISE_EFFORT": "tuned"})
