"""Scalar code sums two long rows side by side, which must change no bit."""

import pytest

SUMS = """
    import numpy as np
    from device import Device

    device = Device()
    random = np.random.default_rng(1)
    lengths = random.choice([0, 1, 24, 25, 26, 27, 70, 200], 301)
    starts = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    values = random.normal(size=starts[-1]).astype(np.float32)
    row = "float s = 0; for (int i = starts[r]; i < starts[r + 1]; i++) s += values[i]; sums[r] = s;"
    head = "kernel void k(global const int *starts, global float *values, global float *sums, int n)"
    chunk = "for (int r = get_global_id(0) * n; r < (get_global_id(0) + 1) * n; r++)"

    def sums_in_order(feeds_next):
        own, sums = values.copy(), np.zeros(len(lengths), np.float32)
        for r, (first, end) in enumerate(zip(starts, starts[1:])):
            sums[r] = np.cumsum(np.append(np.float32(0), own[first:end]))[-1]
            if feeds_next and end < len(own):
                own[end] = sums[r]
        return sums

    feed = f"if (starts[r + 1] < {len(values)}) values[starts[r + 1]] = s;"
    for body, size, n in [(f"int r = get_global_id(0); {row}", 301, 1), (f"{chunk} {{ {row} }}", 7, 43),
                          (f"{chunk} {{ {row} {feed} }}", 1, 301)]:
        sums = np.zeros(len(lengths), np.float32)
        device.launch(f"{head} {{ {body} }}", size, None, starts, values.copy(), sums, n)
        assert (sums == sums_in_order(feed in body)).all(), body
"""


@pytest.mark.parametrize("effort", ["quick", "tuned"])
def test_rows_are_summed_in_order(python, effort):
    python(SUMS, env={"LANEWISE_EFFORT": effort})
