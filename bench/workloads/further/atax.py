import numpy as np
from numpy.random import Generator

from harness.expected import ULP, within
from harness.workload import Case, Launch, output, read_only, scratch, uniform, wide


def make(rng: Generator, small: bool) -> Case:
    rows, columns = (45, 37) if small else (3000, 3400)
    a, x = uniform(rng, (rows, columns)), uniform(rng, columns)
    y = wide(a).T @ (wide(a) @ x)
    expected = within(y, (rows + columns) / 2 * ULP * y)  # Two sums of positive products.
    matrix, ax = read_only(a), scratch(rows, np.float32)
    launches = [
        Launch("multiply", (rows,), (32,), (matrix, read_only(x), ax, rows, columns)),
        Launch(
            "multiply_transposed", (columns,), (32,), (matrix, ax, output(expected), rows, columns)
        ),
    ]
    return Case(launches, flops=4 * a.size, traffic=2 * a.nbytes)
