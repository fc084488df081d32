"""Prices options on Dask's workers, each of which runs OpenCL on its share of the cores.

With no argument it starts two workers on this machine. Or give the address of a scheduler.
"""

import os
import sys

import numpy as np
import pyopencl as cl
import pyopencl.array
from distributed import Client, LocalCluster
from numpy.typing import NDArray

Floats = NDArray[np.float32]

WORKERS, STEPS, STRIKE = 2, 64, 100.0
UP = 1.02
SOURCE = """
kernel void price(global const float *spots, global float *prices) {
  float spot = spots[get_global_id(0)], values[STEPS + 1];
  for (int ups = 0; ups <= STEPS; ups++)
    values[ups] = fmax(spot * pown(UP, 2 * ups - STEPS) - STRIKE, 0.0f);
  for (int step = STEPS; step > 0; step--)
    for (int ups = 0; ups < step; ups++)
      values[ups] = (values[ups] + values[ups + 1]) / 2;
  prices[get_global_id(0)] = values[0];
}
"""


def price(spots: Floats) -> tuple[Floats, str]:
    """Runs on a worker. OpenCL objects cannot travel, and the driver's cache makes them cheap."""
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    options = f"-D STEPS={STEPS} -D UP={UP}f -D STRIKE={STRIKE}f"
    given = cl.array.to_device(queue, spots)
    prices = cl.array.empty_like(given)
    cl.Program(context, SOURCE).build(options).price(
        queue, spots.shape, None, given.data, prices.data
    )
    device = context.devices[0]
    return prices.get(), f"{device.platform.name} with {device.max_compute_units} threads"


def expected(spots: Floats) -> NDArray[np.float64]:
    values = np.maximum(np.outer(spots, UP ** np.arange(-STEPS, STEPS + 1, 2.0)) - STRIKE, 0)
    for _ in range(STEPS):
        values = (values[:, :-1] + values[:, 1:]) / 2
    return values[:, 0]


def local_cluster() -> LocalCluster:
    # Each worker is a process with a driver of its own, which would otherwise take every core.
    share = max(len(os.sched_getaffinity(0)) // WORKERS, 1)
    os.environ.setdefault("LANEWISE_THREADS", str(share))
    return LocalCluster(
        n_workers=WORKERS, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )


def main() -> None:
    spots = np.linspace(50, 150, 1 << 16, dtype=np.float32)
    with Client(sys.argv[1] if sys.argv[1:] else local_cluster()) as client:
        pieces = client.scatter(np.split(spots, 8))
        prices, devices = zip(*client.gather(client.map(price, pieces)), strict=True)
    np.testing.assert_allclose(np.concatenate(prices), expected(spots), atol=1e-3)
    print(f"{spots.size} prices are right, on {', '.join(sorted(set(devices)))} for each worker")


if __name__ == "__main__":
    main()
