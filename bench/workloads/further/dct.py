import numpy as np
from numpy.random import Generator

from harness.expected import ULP, within
from harness.workload import Case, Launch, output, read_only, uniform, wide


def make(rng: Generator, small: bool) -> Case:
    width, height = (24, 16) if small else (2560, 1440)
    image = rng.integers(0, 256, (height, width), np.uint8)
    frequency, place = np.ogrid[:8, :8]
    basis = np.cos((2 * place + 1) * frequency * np.pi / 16) / np.where(frequency, 2, 8**0.5)
    basis, scale = basis.astype(np.float32), uniform(rng, (8, 8), 0.01, 0.1)
    blocks = (wide(image) - 128).reshape(height // 8, 8, width // 8, 8).swapaxes(1, 2)
    result, bound = (
        (each(basis) @ each(blocks) @ each(basis).T * scale).swapaxes(1, 2).reshape(image.shape)
        for each in (wide, abs)
    )
    expected = within(result, 9 * ULP * bound)  # Two sums of eight products, and the scale.
    arguments = (read_only(image), output(expected), read_only(basis), read_only(scale), width)
    return Case([Launch("transform", (width, height), (8, 8), arguments)], flops=33 * image.size)
