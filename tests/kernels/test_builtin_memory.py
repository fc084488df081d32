"""Atomic functions and asynchronous copies."""

import numpy as np
import pytest

from builtin_checks import TYPES

ITEMS = 1000


@pytest.mark.parametrize(
    ("prefix", "name"), [("atomic", "int"), ("atomic", "uint"), ("atom", "long")]
)
def test_opencl_1_atomics(device, prefix, name):
    source = f"""kernel void k(global {name} *x, global {name} *cells, global {name} *tickets) {{
        size_t i = get_global_id(0);
        tickets[i] = {prefix}_inc(cells);
        {prefix}_sub(cells + 1, x[i]);
        {prefix}_min(cells + 2, x[i]);
        {prefix}_max(cells + 3, x[i]);
        {prefix}_xor(cells + 4, x[i]);
        for ({name} seen = 0, old; (old = {prefix}_cmpxchg(cells + 5, seen, seen + 2)) != seen;)
            seen = old;
    }}"""
    dtype = TYPES[name]
    x = np.random.default_rng(1).integers(-9999, 9999, ITEMS).astype(dtype)
    cells, tickets = np.zeros(6, dtype), np.zeros(ITEMS, dtype)
    device.launch(source, ITEMS, None, x, cells, tickets)
    assert sorted(tickets) == list(range(ITEMS))
    lowest, parity = min(x.min(), 0), np.bitwise_xor.reduce(x)
    assert cells.tolist() == [ITEMS, (-x).sum(dtype=dtype), lowest, x.max(), parity, 2 * ITEMS]


@pytest.mark.parametrize("name", ["int", "float", "double"])
def test_c11_atomics(device, name):
    source = f"""kernel void k(global atomic_{name} *cells, global atomic_flag *flag) {{
        {name} value = get_global_id(0);
        atomic_fetch_add_explicit(cells, value, memory_order_relaxed, memory_scope_device);
        atomic_fetch_min(cells + 1, -value);
        private {name} seen = atomic_load_explicit(cells + 2, memory_order_acquire);
        while (!atomic_compare_exchange_weak_explicit(cells + 2, &seen, seen + 1,
                                                      memory_order_release, memory_order_relaxed))
            ;
        if (!atomic_flag_test_and_set(flag))
            atomic_store(cells + 3, atomic_exchange(cells + 3, 5) + 1);
    }}"""
    cells = np.zeros(4, TYPES[name])
    device.launch(source, ITEMS, None, cells, np.zeros(1, np.int32), options="-cl-std=CL3.0")
    assert cells.tolist() == [sum(range(ITEMS)), 1 - ITEMS, ITEMS, 1]


@pytest.mark.parametrize("count", [0, 5, 100])
def test_asynchronous_copies(device, count):
    source = """kernel void k(global short3 *in, global short3 *out, int count) {
        local short3 tile[100];
        prefetch(in, count);
        event_t event = async_work_group_strided_copy(tile, in, count, 2, 0);
        wait_group_events(1, &event);
        event = async_work_group_copy(out, tile, count, 0);
        event = async_work_group_strided_copy(out + 100, tile, count, 3, event);
        wait_group_events(1, &event);
    }"""
    values = np.arange(800, dtype=np.int16).reshape(-1, 4)
    out, expected = np.zeros((2, 400, 4), np.int16)
    expected[:count] = expected[100 : 100 + 3 * count : 3] = values[: 2 * count : 2]
    device.launch(source, (7, 3), (7, 3), values, out, count)
    np.testing.assert_array_equal(out[:, :3], expected[:, :3])
