"""Infinities under relaxed maths. The spec leaves these open; shipped kernels rely on them."""

import numpy as np

from harness import expect, ints, kernel, launch, noise


def nearest_hit_starts_at_infinity() -> None:
    """Built with relaxed maths, a search for the nearest hit may start at INFINITY and test for it afterwards."""
    k = kernel(
        """
    kernel void k(global const float *t, global int *hit, int n) {
        int ray = get_global_id(0), which = 0;
        float nearest = INFINITY;
        for (int j = 0; j < n; j++) {
            float d = t[ray * n + j];
            if (d > 0 && d < nearest) { nearest = d; which = j; }
        }
        hit[ray] = nearest == INFINITY ? -1 : which;
    }""",
        "-cl-fast-relaxed-math",
    )
    t, hit = noise(256 * 3, 1000, np.float32) - 600, ints(256, 7)
    launch(k, 256, None, t, hit, 3)
    d = np.where(t > 0, t, np.inf).reshape(256, 3)
    expect(hit, np.where(np.isinf(d.min(1)), -1, d.argmin(1)))
