"""Stray reads, which the spec leaves undefined and GPUs forgive."""

import numpy as np
import pyopencl as cl

from harness import context, expect, ints, kernel, launch, noise, upload


def reads_the_element_before_the_first() -> None:
    """A difference that loads in[-1] of large buffers, and then ignores it, does not end the process."""
    k = kernel("""
    kernel void k(global const int *in, global int *out) {
        int i = get_global_id(0);
        out[i] = in[i] - (in[i - 1] & -(i > 0));
    }""")
    x, out = noise(1 << 18, 99), ints(256)
    for buffer in [upload(x) for _ in range(100)]:  # Many, since what lies before a buffer varies.
        launch(k, 256, None, buffer, out)
        expect(out, np.diff(x[:256], prepend=0))


def reads_past_both_ends_at_every_size() -> None:
    """Nor does a read of eight elements before and after a buffer, however that was allocated."""
    k = kernel("""
    kernel void k(volatile global const long4 *in, global int *out, int n, int none) {
        *out = 1 + (in[-8].x + in[-1].w + in[n].x + in[n + 7].w & none);
    }""")
    for size in (32, 4096, 1 << 17, (1 << 20) - 4096, 1 << 20, (2 << 20) - 86016, 3 << 20):
        for buffer in [cl.Buffer(context(), 0, size) for _ in range(40)]:
            out = ints(1)
            launch(k, 1, None, buffer, out, size // 32, 0)
            expect(out, 1)
