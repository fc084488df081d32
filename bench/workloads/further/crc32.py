import zlib

import numpy as np
from numpy.random import Generator

from harness.expected import exactly
from harness.workload import Case, Launch, output, read_only


def make(rng: Generator, small: bool) -> Case:
    count, words = (70, 5) if small else (60_000, 128)
    packets = rng.integers(0, 2**32, (count, words), np.uint32)
    # Table n holds the remainder of one byte followed by n zeros.
    tables = [
        [zlib.crc32(bytes([byte, *[0] * n]), 0xFFFFFFFF) ^ 0xFFFFFFFF for byte in range(256)]
        for n in range(4)
    ]
    result = output(exactly(np.array([zlib.crc32(packet) for packet in packets]), np.uint32))
    arguments = (read_only(packets), read_only(np.array(tables, np.uint32)), result, words, count)
    return Case([Launch("checksum", (count,), (128,), arguments)])
