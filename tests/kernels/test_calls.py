"""Functions that are too large to inline, and kernels that are too branchy for lanes."""

import numpy as np


def test_a_large_function_stays_a_call_and_knows_its_work_item(device):
    rounds = "".join(f"h = (h ^ h >> {n % 13 + 1}) * {2 * n + 3}u + 1;" for n in range(2000))
    source = f"""
        __attribute__((noinline)) uint inner(uint h) {{
            {rounds}
            return h + get_global_id(0) + 1000 * get_group_id(1) + 7 * get_local_size(0);
        }}
        __attribute__((noinline)) uint outer(uint h) {{ return inner(h) ^ inner(get_local_id(0)); }}
        kernel void k(global uint *out) {{
            uint at = get_global_id(1) * get_global_size(0) + get_global_id(0);
            if (at % 3)
                out[at] = outer(at) + outer(1);
        }}"""
    out = np.zeros((4, 30), np.uint32)
    device.launch(source, (30, 4), (10, 2), out)

    y, x = np.indices(out.shape, np.uint32)
    at = y * 30 + x

    def inner(h):
        for n in range(2000):
            h = (h ^ h >> n % 13 + 1) * (2 * n + 3) + 1
        return h + x + 1000 * (y // 2) + 70

    def outer(h):
        return inner(h) ^ inner(x % 10)

    assert (out == np.where(at % 3, outer(at) + outer(np.ones_like(at)), 0)).all()


def test_a_switch_of_thousands_of_cases(device):
    cases = "".join(f"case {n}: out[id] = in[{n % 7}] * {n}; break;" for n in range(3500))
    source = f"""
        kernel void k(global const int *in, global int *out) {{
            int id = get_global_id(0);
            switch (id * 37) {{ {cases} }}
        }}"""
    values, out = np.arange(2, 9, dtype=np.int32), np.full(100, -1, np.int32)
    device.launch(source, 100, None, values, out)
    n = np.arange(100) * 37
    assert (out == np.where(n < 3500, values[n % 7] * n, -1)).all()
