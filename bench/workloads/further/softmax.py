import numpy as np
from numpy.random import Generator

from harness.expected import ULP, within
from harness.workload import Case, Launch, Local, output, read_only, uniform, wide


def make(rng: Generator, small: bool) -> Case:
    rows, columns = (3, 150) if small else (4000, 1000)
    scores = uniform(rng, (rows, columns), -4, 4)
    powers = np.exp(wide(scores))
    shares = powers / powers.sum(axis=1, keepdims=True)
    # Each power is within 4 + 3 ulp, the sum adds 15 roundings and the quotient 2.5 ulp.
    expected = within(shares, 24 * ULP * shares)
    arguments = (read_only(scores), output(expected), columns, Local(4 * 128))
    return Case([Launch("softmax", (rows * 128,), (128,), arguments)])
