import numpy as np
from numpy.random import Generator

from harness.expected import exactly
from harness.workload import Case, Launch, in_place


def make(rng: Generator, small: bool) -> Case:
    count = 16 if small else 400
    start = rng.integers(1, 1000, (count, count), np.uint32)
    np.fill_diagonal(start, 0)
    distance, via = start.copy(), np.full_like(start, count)
    for k in range(count):
        detour = distance[:, k, None] + distance[k]
        via[detour < distance] = k
        distance = np.minimum(distance, detour)
    distances = in_place(start, exactly(distance, np.uint32))
    vias = in_place(np.full_like(start, count), exactly(via, np.uint32))
    size = (count, count)
    return Case(
        [Launch("relax", size, (16, 16), (distances, vias, count, k)) for k in range(count)]
    )
