"""How long an enqueue call holds the host."""

import numpy as np
import pyopencl as cl

from harness import download, enqueue, expect, ints, kernel, queue, upload

# Centuries of work, unless it is told to take a single step.
ENDLESS = """
kernel void k(global uint *v, global const int *told, int given) {
    uint x = get_global_id(0);
    %s
    v[get_global_id(0)] = x;
}"""
STEP = "x = x * 1664525u + (x >> 7);"


def _returns_at_once(body: str) -> None:
    k, out, told = kernel(ENDLESS % body), upload(np.zeros(256, np.uint32)), upload(ints(1, 1))
    for _ in range(200):
        enqueue(k, 256, None, out, told, 1).wait()
    ids = np.arange(256, dtype=np.uint32)
    expect(download(out, np.uint32), ids * np.uint32(1664525) + (ids >> 7))
    cl.enqueue_copy(queue(), told, ints(1, 0))
    event = enqueue(k, 256, None, out, told, int("told" in body))
    assert event.command_execution_status > cl.command_execution_status.COMPLETE


def long_launch_after_short_ones() -> None:
    """A launch that an argument makes long does not run inside its enqueue call, after short ones."""
    _returns_at_once(f"for (ulong s = 0; s < (given ? 1 : -1UL); s++) {STEP}")


def long_launch_by_what_it_reads() -> None:
    """Nor does one with the same arguments as before, which a buffer's contents make long."""
    _returns_at_once(f"for (ulong s = 0; s < (*told ? 1 : -1UL); s++) {STEP}")


def long_launch_behind_a_branch() -> None:
    """Nor does one whose loop has a fixed length, but was skipped so far."""
    _returns_at_once(f"{STEP} if (!*told) for (ulong s = 0; s < -1UL; s++) {STEP}")
