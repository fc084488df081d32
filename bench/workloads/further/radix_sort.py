import numpy as np
from numpy.random import Generator

from harness.expected import exactly
from harness.workload import Case, Launch, output, read_only


def make(rng: Generator, small: bool) -> Case:
    blocks, first_bit, bits = (2 if small else 3000), 8, 4
    keys = rng.integers(0, 2**32, (blocks, 512), np.uint32)
    order = np.argsort((keys >> first_bit) % 2**bits, axis=1, kind="stable")
    result = output(exactly(np.take_along_axis(keys, order, axis=1), np.uint32))
    arguments = (read_only(keys), result, first_bit, bits)
    return Case([Launch("sort_blocks", (keys.size // 4,), (128,), arguments)])
