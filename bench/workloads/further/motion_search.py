import numpy as np
from numpy.random import Generator

from harness.expected import exactly
from harness.workload import Case, Launch, output, read_only


def make(rng: Generator, small: bool) -> Case:
    width, height = (24, 16) if small else (640, 480)
    frame, reference = rng.integers(0, 256, (2, height, width), np.uint8)
    padded = np.pad(reference.astype(np.int32), 8, mode="edge")
    sums = np.empty((height // 8, 16, width // 8, 16), np.int32)
    for dy, dx in np.ndindex(16, 16):
        difference = abs(padded[dy : dy + height, dx : dx + width] - frame)
        sums[:, dy, :, dx] = difference.reshape(height // 8, 8, width // 8, 8).sum(axis=(1, 3))
    result = output(exactly(sums, np.uint16))
    arguments = (read_only(frame), read_only(reference), result, width, height)
    return Case([Launch("compare", (2 * width, 2 * height), (16, 16), arguments)])
