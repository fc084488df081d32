import numpy as np
from numpy.random import Generator

from harness.expected import exactly
from harness.workload import Case, Launch, in_place, read_only, wide


def make(rng: Generator, small: bool) -> Case:
    width, height, steps = (37, 21, 2) if small else (2000, 1600, 6)
    # Small whole numbers, halved twice a step, stay exact in float.
    start = rng.integers(-8, 9, (3, height, width)).astype(np.float32)
    source = rng.integers(-8, 9, steps).astype(np.float32)
    ex, ey, hz = wide(start)
    for value in source:
        ey[0] = value
        ey[1:] -= 0.5 * np.diff(hz, axis=0)
        ex[:, 1:] -= 0.5 * np.diff(hz, axis=1)
        hz[:-1, :-1] -= 0.5 * (np.diff(ex[:-1], axis=1) + np.diff(ey[:, :-1], axis=0))
    pairs = zip(start, (ex, ey, hz), strict=True)
    fields = [in_place(first, exactly(last, np.float32)) for first, last in pairs]
    size, drive, launches = (width, height), read_only(source), []
    for step in range(steps):
        launches.append(Launch("update_electric", size, (32, 8), (*fields, drive, step, *size)))
        launches.append(Launch("update_magnetic", size, (32, 8), (*fields, *size)))
    return Case(launches, flops=steps * 11 * hz.size)
