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
        {prefix}_inc(tickets + {prefix}_inc(cells));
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
    assert (tickets == 1).all()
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
    if device.through_spirv and name != "int":
        with pytest.raises(AssertionError, match="which spirv does not support"):
            device.kernel_of_module(source, "-cl-std=CL3.0")
        return
    device.launch(source, ITEMS, None, cells, np.zeros(1, np.int32), options="-cl-std=CL3.0")
    assert cells.tolist() == [sum(range(ITEMS)), 1 - ITEMS, ITEMS, 1]


def test_arrays_that_built_ins_reach_first_keep_their_size(device):
    source = """constant int table[4] = {1, 2, 3, 4};
    kernel void k(global int *v) {
        local int copied[16], counted[16], first[16], second[16];
        local struct { int count, rest[16]; } record;
        int i = get_local_id(0);
        event_t events[2];
        events[0] = async_work_group_copy(copied, v, 8, 0);
        events[1] = async_work_group_copy(copied + 8, v + 8, 8, 0);
        wait_group_events(2, events);
        atomic_xchg(counted, 0);
        atomic_xchg(&record.count, 0);
        local int *chosen = v[0] ? first : second;
        barrier(CLK_LOCAL_MEM_FENCE);
        counted[i] = 10 * i;
        chosen[i] = 100 * i;
        record.rest[i] = 1000 * i;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        v[i] = copied[15 - i] + counted[15 - i] + second[15 - i] + record.rest[15 - i] + vload4(0, table).w;
    }"""
    values = np.arange(16, dtype=np.int32)
    device.launch(source, 16, 16, values)
    assert values.tolist() == [1111 * (15 - i) + 4 for i in range(16)]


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
