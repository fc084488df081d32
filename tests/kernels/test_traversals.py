"""Each way of laying work-items on lanes gives every work-item its own ids, once."""

import numpy as np
import pytest


@pytest.mark.parametrize("local", [(1, 1), (3, 2), (8, 4), (16, 1), (24, 3), (96, 1)])
def test_narrow_groups_run_as_strips(device, local):
    source = """kernel void k(global int *out) {
        int at = get_global_id(1) * 96 + get_global_id(0) - 5;
        out[at] += get_local_id(0) + 100 * get_group_id(0) + 10000 * get_local_id(1);
    }"""
    out = np.zeros((12, 96), np.int32)
    device.launch(source, (96, 12), local, out, offset=(5, 0))
    y, x = np.indices(out.shape)
    np.testing.assert_array_equal(
        out, x % local[0] + 100 * (x // local[0]) + 10000 * (y % local[1])
    )


@pytest.mark.parametrize("effort", ["quick", "tuned"])
def test_lanes_along_the_second_dimension(python, effort):
    script = """
        import numpy as np
        from device import Device

        device = Device()
        kernel = device.kernel('''kernel void k(global int *out, int n) {
            int x = get_global_id(0), y = get_global_id(1);
            out[x * n + y] += 1000 * x + y;
        }''')
        for shape in (300, 37), (3, 200), (129, 16):
            out = np.zeros(shape, np.int32)
            device.launch(kernel, shape, None, out, shape[1])
            x, y = np.indices(shape)
            assert (out == 1000 * x + y).all(), shape
    """
    python(script, env={"LANEWISE_EFFORT": effort})


@pytest.mark.parametrize("effort", ["quick", "tuned"])
def test_lanes_along_whichever_dimension_suits(python, effort):
    script = """
        import numpy as np
        from device import Device

        device = Device()
        kernel = device.kernel('''kernel void k(global int *out) {
            int x = get_global_id(0) - 1, y = get_global_id(1) - 2, z = get_global_id(2) - 3;
            out[(x * get_global_size(1) + y) * get_global_size(2) + z] += x + 1000 * y + 1000000 * z;
        }''')
        for shape in (130, 19, 150), (1, 900, 1), (3, 200, 2), (1, 1, 700), (5, 3, 1):
            out = np.zeros(shape, np.int32)
            device.launch(kernel, shape, None, out, offset=(1, 2, 3))
            x, y, z = np.indices(shape)
            assert (out == x + 1000 * y + 1000000 * z).all(), shape
    """
    python(script, env={"LANEWISE_EFFORT": effort})


def test_rows_shifted_onto_cache_lines(python):
    script = """
        import numpy as np
        from device import Device

        source = '''kernel void k(global const int *in, global int *out, int width) {
            int at = get_global_id(1) * width + get_global_id(0);
            out[at + 1] = in[at];
        }'''
        values, out = np.arange(9 * 203, dtype=np.int32), np.full(9 * 203 + 2, -1, np.int32)
        Device().launch(source, (203, 9), None, values, out, 203)
        assert (out == [-1, *values, -1]).all()
    """
    python(script, env={"LANEWISE_EFFORT": "tuned", "LANEWISE_PLAN": 18})
