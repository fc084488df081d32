"""Local arrays whose columns or diagonals lie along the lanes, and so are laid out anew."""

import pytest

WAVEFRONT = """
    import numpy as np
    import pyopencl as cl
    from device import Device

    device = Device()
    for side, name in [(16, "int"), (8, "long"), (32, "short"), (21, "int")]:
        for declared in [False, True]:
            array = f"local {name} own[{(side + 1) ** 2}]; local {name} *s = own;"
            source = f'''
                #define S(y, x) s[(y) * {side + 1} + (x)]
                kernel void k(global {name} *cells, local {name} *given) {{
                    {array if declared else f"local {name} *s = given;"}
                    int t = get_local_id(0);
                    cells += get_group_id(0) * {side * side};
                    S(0, 0) = S(0, t + 1) = S(t + 1, 0) = 0;
                    for (int y = 0; y < {side}; y++)
                        S(y + 1, t + 1) = cells[y * {side} + t];
                    for (int m = 0; m < {2 * side - 1}; m++) {{
                        barrier(CLK_LOCAL_MEM_FENCE);
                        int y = m - t;
                        if (y >= 0 && y < {side})
                            S(y + 1, t + 1) += max(S(y, t), max(S(y, t + 1), S(y + 1, t)));
                    }}
                    barrier(CLK_LOCAL_MEM_FENCE);
                    for (int y = 0; y < {side}; y++)
                        cells[y * {side} + t] = S(y + 1, t + 1);
                }}'''
            type = {"int": np.int32, "long": np.int64, "short": np.int16}[name]
            cells = np.random.default_rng(1).integers(-9, 9, (3, side, side)).astype(type)
            expected = np.pad(cells, [(0, 0), (1, 0), (1, 0)])
            for y, x in np.ndindex(side, side):
                before = [expected[:, y, x], expected[:, y, x + 1], expected[:, y + 1, x]]
                expected[:, y + 1, x + 1] += np.max(before, axis=0)
            given = cl.LocalMemory((side + 1) ** 2 * cells.itemsize)
            device.launch(source, 3 * side, side, cells, given)
            assert (cells == expected[:, 1:, 1:]).all(), (side, name, declared)
"""


@pytest.mark.parametrize(
    ("lanes", "effort"), [(16, "quick"), (16, "tuned"), (8, "tuned"), (4, "quick")]
)
def test_a_wavefront_over_diagonals(python, lanes, effort):
    python(WAVEFRONT, env={"LANEWISE_EFFORT": effort, "LANEWISE_LANES": lanes})
