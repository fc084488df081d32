import numpy as np
from numpy.random import Generator

from harness.expected import ULP, within
from harness.workload import Case, Launch, output, read_only, uniform, wide


def make(rng: Generator, small: bool) -> Case:
    voxels, count = (100, 10) if small else (60_000, 512)
    samples, position = uniform(rng, (count, 4), -2, 2), uniform(rng, (3, voxels), -0.5, 0.5)
    phase = 2 * np.pi * wide(samples[:, :3]) @ position
    magnitude = wide(samples[:, 3])
    # A phase below 19 is within 3 ulp of that bound; then 4 ulp of sine, and a sum of products.
    error = (3 * 19 + 4 + count / 2) * ULP * abs(magnitude).sum()
    results = [output(within(magnitude @ wave(phase), error)) for wave in (np.cos, np.sin)]
    arguments = (read_only(samples), count, *map(read_only, position), *results, voxels)
    return Case([Launch("transform", (voxels,), (256,), arguments)])
