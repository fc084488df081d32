import numpy as np
from numpy.random import Generator

from harness.expected import exactly
from harness.workload import Case, Launch, in_place, read_only


def make(rng: Generator, small: bool) -> Case:
    blocks, penalty = (3 if small else 128), 4
    length = blocks * 16
    similarity = rng.integers(-4, 8, (length, length), np.int32)
    gaps = penalty * np.arange(length + 1)
    start = np.zeros((length + 1, length + 1), np.int32)
    start[0] = start[:, 0] = -gaps
    score = start.copy()
    for y in range(length):
        row = score[y + 1]
        row[1:] = np.maximum(score[y, :-1] + similarity[y], score[y, 1:] - penalty)
        row[:] = np.maximum.accumulate(row + gaps) - gaps
    arguments = (read_only(similarity), in_place(start, exactly(score, np.int32)), length, penalty)
    launches = []
    for diagonal in range(2 * blocks - 1):
        first, last = max(0, diagonal - blocks + 1), min(diagonal, blocks - 1)
        items = 16 * (last - first + 1)
        launches.append(Launch("fill_blocks", (items,), (16,), (*arguments, diagonal, first)))
    return Case(launches)
