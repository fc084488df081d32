from numpy.random import Generator

from harness.expected import ULP, within
from harness.workload import Case, Launch, in_place, read_only, uniform, wide


def make(rng: Generator, small: bool) -> Case:
    n, k = (32, 32) if small else (768, 512)
    alpha, beta = 1.5, 0.5
    a, c = uniform(rng, (n, k), -1, 1), uniform(rng, (n, n), -1, 1)
    bound = alpha * abs(a) @ abs(a).T + beta * abs(c)
    # A sum of k products, scaled and added.
    expected = within(alpha * wide(a) @ wide(a).T + beta * c, (k + 3) / 2 * ULP * bound)
    arguments = (n, k, alpha, beta, read_only(a), in_place(c, expected))
    return Case([Launch("syrk", (n // 4, n // 4), (8, 8), arguments)], flops=2 * n * n * k)
