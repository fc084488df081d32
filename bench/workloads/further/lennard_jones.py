import itertools

import numpy as np
from numpy.random import Generator

from harness.expected import ULP, within
from harness.workload import Case, Launch, output, read_only, wide


def make(rng: Generator, small: bool) -> Case:
    side, cutoff_squared = (8 if small else 40), 6.5
    sites = np.indices((side,) * 3).reshape(3, -1).T
    # Coordinates are multiples of 1/64, so distances, and so the cut-off test, are exact.
    position = np.zeros((len(sites), 4), np.float32)
    position[:, :3] = sites + rng.integers(-12, 13, sites.shape) / 64
    steps = [step for step in itertools.product(range(-2, 3), repeat=3) if any(step)]
    lists = np.array([np.ravel_multi_index((sites + s).T, (side,) * 3, "wrap") for s in steps])
    lists = rng.permuted(lists, axis=0).astype(np.int32)
    force, scale = np.zeros((2, *position.shape))
    for neighbours in lists:
        apart = wide(position) - position[neighbours]
        r2 = (apart**2).sum(axis=1, keepdims=True)
        near = apart * (r2 < cutoff_squared) / r2**4
        force += near * (1.5 / r2**3 - 2)
        scale += abs(near) * (1.5 / r2**3 + 2)
    # Seven factors of a 2.5 ulp quotient, nine roundings and the sum.
    expected = within(force, (23 + len(steps) / 2) * ULP * scale)
    arguments = (output(expected), read_only(position), read_only(lists), len(steps))
    return Case([Launch("forces", (len(sites),), (128,), (*arguments, cutoff_squared, len(sites)))])
