"""Loads at computed indices, which become vector loads where lanes turn out to be close."""

import numpy as np
import pytest

from builtin_checks import TYPES

# Rising slowly, just within and just past one window, falling, and out of order.
INDICES = ["i // 3", "i * 33 // 16", "i * 69 // 16", "i * 135 // 16", "(999 - i) // 2", "i ^ 5"]


@pytest.mark.parametrize("name", ["uchar", "short", "float"])
def test_computed_indices(device, name):
    i = np.arange(1000)
    stores = "".join(
        f"out[{row * len(i)} + i] = i % 100 == 99 ? 0 : in[{index.replace('//', '/')}];"
        for row, index in enumerate(INDICES)
    )
    source = f"""kernel void k(global {name} *in, global {name} *out) {{
        int i = get_global_id(0);
        {stores}
    }}"""
    values = np.random.default_rng(1).integers(1, 250, 9000).astype(TYPES[name])
    out = np.zeros((len(INDICES), len(i)), values.dtype)
    device.launch(source, len(i), None, values, out)
    for index, row in zip(INDICES, out, strict=True):
        expected = np.where(i % 100 == 99, 0, values[eval(index, {"i": i})])
        np.testing.assert_array_equal(row, expected, index)
