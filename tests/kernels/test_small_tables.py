"""Tables that fit in registers are permuted rather than gathered from."""

import numpy as np
import pytest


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
