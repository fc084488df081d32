"""Accesses that walk across rows, which tuned code makes for all rows of a tile at once."""

import pytest

TRANSPOSES = """
    import numpy as np
    from builtin_checks import TYPES
    from device import Device

    device = Device()
    width, height = 150, 43
    for name in ["uchar", "float", "long"]:
        source = f'''
            kernel void k(global const {name} *a, global const {name} *b, global {name} *c,
                          global {name} *d, int width, int height) {{
                int x = get_group_id(0) * 32 + get_local_id(0), y = get_global_id(1);
                if (x < width && y < height) {{
                    c[y * width + x] = a[y * width + x] + b[x * height + y];
                    d[x * height + y] = a[y * width + x];
                }}
            }}'''
        a, b = np.random.default_rng(1).integers(0, 99, (2, height, width)).astype(TYPES[name])
        c, d = np.zeros_like(a), np.zeros_like(a).reshape(width, height)
        device.launch(source, (160, 48), (32, 8), a, b, c, d, width, height)
        assert (c == a + b.reshape(width, height).T).all() and (d == a.T).all(), name
"""


@pytest.mark.parametrize(("lanes", "plan"), [(16, 0), (16, 7), (16, 32), (8, 15), (4, 10), (4, 14)])
def test_transposed_loads_and_stores(python, lanes, plan):
    settings = {"LANEWISE_EFFORT": "tuned", "LANEWISE_LANES": lanes, "LANEWISE_PLAN": plan}
    python(TRANSPOSES, env=settings)
