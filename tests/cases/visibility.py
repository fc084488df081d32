"""What a running kernel publishes to the host through fine-grained shared virtual memory."""

import numpy as np
import pyopencl as cl

from harness import context, enqueue, expect, kernel, queue


def release_store_publishes_earlier_stores() -> None:
    """Once the host sees a flag that a work-item stored with release order, it sees what that same work-item stored
    before. The buffer must outgrow the last-level cache (128 MiB here), and the host needs a core of its own."""
    k = kernel(
        """
    kernel void k(global int *data, global atomic_int *ready, int step) {
        data[get_global_id(0)] = step;
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (get_local_id(0) == 63)
            atomic_store_explicit(&ready[get_group_id(0)], step, memory_order_release, memory_scope_all_svm_devices);
    }""",
        "-cl-std=CL3.0",
    )
    count, flags = 32 << 20, cl.svm_mem_flags
    groups = count // 64
    data, ready = (
        cl.svm_empty(
            context(),
            flags.READ_WRITE | flags.SVM_FINE_GRAIN_BUFFER | flags.SVM_ATOMICS,
            size,
            np.int32,
            alignment=128,
        )
        for size in (count, groups)
    )
    data[:], ready[:] = 0, 0
    # Plain loads have acquire order on x86.
    values, marks = (memoryview(array).cast("B").cast("i") for array in (data, ready))
    stale = []
    for step in range(1, 61):
        enqueue(k, count, 64, cl.SVM(data), cl.SVM(ready), step)
        queue().flush()
        for group in range(0, groups, 128):
            last = group * 64 + 63
            while marks[group] != step:
                pass
            if values[last] != step:
                stale.append(step)
        queue().finish()
    expect(data[::4099], np.full(data[::4099].size, 60))
    assert not stale, (
        f"{len(stale)} flags were set before their data, the first in launch {stale[0]}"
    )
