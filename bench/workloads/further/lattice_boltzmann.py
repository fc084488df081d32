from itertools import pairwise

import numpy as np
from numpy.random import Generator

from harness.expected import ULP, within
from harness.workload import Case, Launch, output, read_only, scratch, uniform, wide

DX = np.array([0, 1, 0, -1, 0, 1, -1, -1, 1])[:, None, None]
DY = np.array([0, 0, 1, 0, -1, 1, 1, -1, -1])[:, None, None]
OPPOSITE = [0, 3, 4, 1, 2, 7, 8, 5, 6]
WEIGHT = np.array([16, 4, 4, 4, 4, 1, 1, 1, 1])[:, None, None] / 36


def make(rng: Generator, small: bool) -> Case:
    width, height = (37, 21) if small else (700, 500)
    steps, omega = 4, 1.25
    start = (WEIGHT * uniform(rng, (9, height, width), 0.9, 1.1)).astype(np.float32)
    rows, columns = np.ogrid[:height, :width]
    obstacle = (rows % 100 - 10) ** 2 + (columns % 140 - 10) ** 2 < 80
    f = wide(start)
    for _ in range(steps):
        f = np.stack([np.roll(f[q], (DY.flat[q], DX.flat[q]), (0, 1)) for q in range(9)])
        density = f.sum(axis=0)
        ux, uy = ((direction * f).sum(axis=0) / density for direction in (DX, DY))
        along = 3 * (DX * ux + DY * uy)
        balance = WEIGHT * density * (1 + along + along**2 / 2 - 1.5 * (ux**2 + uy**2))
        f = np.where(obstacle, f[OPPOSITE], f + omega * (balance - f))
    # About 40 roundings a step reach each value, and relaxation does not amplify them.
    expected = within(f, steps * 20 * ULP * f)
    between = [scratch(start.shape, np.float32) for _ in range(steps - 1)]
    solid, size = read_only(obstacle.astype(np.uint8)), (width, height)
    launches = [
        Launch("stream_and_collide", size, (64, 2), (old, new, solid, *size, omega))
        for old, new in pairwise([read_only(start), *between, output(expected)])
    ]
    return Case(launches)
