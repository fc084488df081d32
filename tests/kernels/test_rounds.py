"""Loops that leap through memory, which tuned code runs an iteration at a time for many items."""

import pytest

LOOPS = """
    import numpy as np
    from device import Device

    device = Device()
    ids = {
        "get_global_id(0)": None,
        "get_group_id(0) * get_local_size(0) + get_local_id(0)": 40,
        "get_group_id(0) * 4 + get_local_id(0)": 4,
    }
    size = 20_000

    def run(body, local, *arguments):
        parameters = "global int *a, global const int *b, int n"
        device.launch(f"kernel void k({parameters}) {{ {body} }}", size, local, *arguments)

    for (id, local), n in zip(ids.items(), [7 * size + 4321, 5 * size, size - 77]):
        a, b = np.ones(8 * size, np.int32), np.arange(8 * size, dtype=np.int32)
        run(f"for (int i = {id}; i < n; i += get_global_size(0)) a[i] += b[i];", local, a, b, n)
        assert (a == 1 + b * (b < n)).all(), id

    # Each iteration needs the one before, and work-items leave in different rounds.
    a, lengths = np.ones((9, size), np.int32), np.random.default_rng(1).integers(3, 9, size)
    run('''int x = get_global_id(0), length = b[x];
           for (int y = 0; y < length; y++) a[(y + 1) * 20000 + x] += a[y * 20000 + x];''',
        None, a, lengths.astype(np.int32), 0)
    rows = np.arange(9)[:, None]
    assert (a == np.where(rows <= lengths, rows + 1, 1)).all()

    # What was read before the loop keeps its value, though the loop overwrites it.
    a = np.arange(6 * size, dtype=np.int32)
    run('''int x = get_global_id(0), first = a[x];
           for (int i = x; i < n; i += get_global_size(0)) a[i] = first + 1;''', None, a, b, len(a))
    assert (a == np.arange(len(a)) % size + 1).all()
"""


@pytest.mark.parametrize(("lanes", "plan"), [(16, 18), (8, 21), (1, 19)])
def test_strided_loops(python, lanes, plan):
    python(LOOPS, env={"LANEWISE_EFFORT": "tuned", "LANEWISE_LANES": lanes, "LANEWISE_PLAN": plan})
