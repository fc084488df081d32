import numpy as np
from numpy.random import Generator

from harness.expected import exactly
from harness.workload import Case, Launch, in_place, read_only


def make(rng: Generator, small: bool) -> Case:
    count, levels = (200 if small else 250_000), 10
    degree = rng.integers(2, 11, count, np.int32)
    first_edge = (np.cumsum(degree) - degree).astype(np.int32)
    edges = rng.integers(0, count, degree.sum(), np.int32)
    start = np.where(np.arange(count) < 4, 0, -1).astype(np.int32)
    reached = start.copy()
    for level in range(levels):
        touches = np.logical_or.reduceat(reached[edges] == level, first_edge)
        reached[touches & (reached < 0)] = level + 1
    graph = (read_only(np.stack([first_edge, degree], axis=1)), read_only(edges))
    state = (in_place(start, exactly(reached, np.int32)), in_place(np.zeros(count, np.int8)), count)
    launches = []
    for level in range(levels):
        launches.append(Launch("search", (count,), (256,), (*graph, *state, level)))
        launches.append(Launch("advance", (count,), (256,), (*state, level)))
    return Case(launches)
