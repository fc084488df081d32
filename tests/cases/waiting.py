"""Groups that wait for other groups. OpenCL promises them no progress, but GPU code does this."""

import numpy as np
import pyopencl as cl

from harness import (
    build,
    context,
    download,
    enqueue,
    expect,
    finish,
    ints,
    kernel,
    launch,
    noise,
    queue,
    spawn,
    upload,
)

LOOK_BACK = """
kernel void k(global const int *in, global int *out, volatile global int *state) {
    local int s[64], before;
    int l = get_local_id(0), g = get_group_id(0);
    s[l] = in[g * 64 + l];
    for (int d = 1; d < 64; d *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int t = l >= d ? s[l - d] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        s[l] += t;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l == 0) {
        int sum = 0;
        atomic_xchg(&state[g], s[63] << 2 | 1);
        for (int p = g - 1; p >= 0;) {
            int v = atomic_or(&state[p], 0);
            if (v == 0) continue;
            sum += v >> 2;
            if (v & 2) break;
            p--;
        }
        atomic_xchg(&state[g], (sum + s[63]) << 2 | 2);
        before = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[g * 64 + l] = s[l] + before;
}"""


def _scans_on_queues() -> None:
    groups = 512
    data = noise(64 * groups, 10)
    program, source = build(LOOK_BACK), upload(data)
    jobs = [
        (cl.CommandQueue(context()), cl.Kernel(program, "k"), upload(data), upload(ints(groups)))
        for _ in range(4)
    ]
    for _ in range(40):
        for own, k, out, state in jobs:
            cl.enqueue_fill_buffer(own, state, np.int32(0), 0, state.size)
            for index, buffer in enumerate((source, out, state)):
                k.set_arg(index, buffer)
            cl.enqueue_nd_range_kernel(own, k, (data.size,), (64,))
            own.flush()
        for own, *_ in jobs:
            own.finish()
    for _, _, out, _ in jobs:
        expect(download(out), np.cumsum(data))


def look_back_scans_on_four_queues() -> None:
    """Single-pass scans, whose groups wait only for lower group ids, end when several run at once on 8 threads."""
    finish(spawn(_scans_on_queues, LANEWISE_THREADS="8", POCL_CPU_MAX_CU_COUNT="8"))


def barrier_across_one_group_per_compute_unit() -> None:
    """A hand-made barrier across as many groups as compute units keeps working, launch after launch."""
    k = kernel("""
    kernel void k(volatile global int *arrived, volatile global int *v, global int *out, int goal) {
        int id = get_global_id(0);
        v[id] = id + goal;
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (get_local_id(0) == 0) {
            atomic_inc(arrived);
            while (atomic_add(arrived, 0) < goal);
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
        out[id] = v[get_global_size(0) - 1 - id];
    }""")
    groups, launches = queue().device.max_compute_units, 300
    count = 64 * groups
    arrived, values, out = upload(ints(1, 0)), upload(ints(count)), upload(ints(count))
    for step in range(1, launches + 1):
        enqueue(k, count, 64, arrived, values, out, step * groups).wait()
    expect(download(out), np.arange(count)[::-1] + launches * groups)


def lock_chosen_by_a_load() -> None:
    """Groups of one work-item take a lock whose index is read in the spinning loop's condition."""
    key, total = noise(4096, 8), ints(8, 0)
    launch(
        """
    kernel void k(global const int *key, volatile global int *lock, volatile global int *total) {
        int i = get_group_id(0);
        while (atomic_cmpxchg(&lock[key[i]], 0, 1) != 0);
        total[key[i]] += 1;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        atomic_xchg(&lock[key[i]], 0);
    }""",
        key.size,
        1,
        key,
        ints(8, 0),
        total,
    )
    expect(total, np.bincount(key))


def _barriers_on_queues() -> None:
    k = kernel(
        """
    kernel void k(global atomic_int *arrived, int goal) {
        atomic_fetch_add(arrived, 1);
        while (atomic_load(arrived) < goal);
    }""",
        "-cl-std=CL3.0",
    )
    units = queue().device.max_compute_units
    jobs = [(cl.CommandQueue(context()), upload(ints(1, 0))) for _ in range(3)]
    for step in range(20):
        for own, arrived in jobs:
            k(own, (3 * units,), (1,), arrived, np.int32((3 * step + 1) * units))
    for own, arrived in jobs:
        own.finish()
        expect(download(arrived), 60 * units)


def first_groups_meet_on_three_queues() -> None:
    """As many groups as compute units run at once, though the kernel never asks for a group id, more
    groups follow, and other queues want the threads too."""
    finish(spawn(_barriers_on_queues))


def whole_group_waits_for_the_one_before() -> None:
    """In two dimensions, a group waits for its predecessor in a loop that holds barriers."""
    k = kernel(
        """
    kernel void k(volatile global int *rank) {
        local int seen;
        int g = get_group_id(1) * get_num_groups(0) + get_group_id(0);
        do {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (get_local_linear_id() == 0) seen = g ? rank[g - 1] : 100;
            barrier(CLK_LOCAL_MEM_FENCE);
        } while (!seen);
        if (get_local_linear_id() == 0) rank[g] = seen + 1;
    }""",
        "-cl-std=CL3.0",
    )
    for _ in range(10):
        rank = ints(120, 0)
        launch(k, (96, 40), (8, 4), rank)
        expect(rank, 101 + np.arange(120))


def single_items_wait_in_two_dimensions() -> None:
    """Groups of one work-item, in a kernel of global ids alone, wait with a fence for the one before."""
    rank = ints(300 * 3, 0)
    launch(
        """
    kernel void k(global int *rank) {
        int i = get_global_id(1) * 300 + get_global_id(0);
        while (i && !rank[i - 1]) mem_fence(CLK_GLOBAL_MEM_FENCE);
        atomic_xchg(&rank[i], i ? rank[i - 1] + 1 : 1);
    }""",
        (300, 3),
        (1, 1),
        rank,
    )
    expect(rank, 1 + np.arange(rank.size))
