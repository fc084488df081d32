"""A tiled matrix product with PyOpenCL, checked against numpy."""

import time

import numpy as np
import pyopencl as cl
import pyopencl.array

SIZE, TILE = 512, 16
SOURCE = """
kernel void multiply(global const float *a, global const float *b, global float *c, int n) {
  local float a_tile[TILE][TILE], b_tile[TILE][TILE];
  int x = get_local_id(0), y = get_local_id(1);
  int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    a_tile[y][x] = a[row * n + start + x];
    b_tile[y][x] = b[(start + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k++)
      sum += a_tile[y][k] * b_tile[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}
"""


def main() -> None:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    multiply = cl.Program(context, SOURCE).build([f"-DTILE={TILE}"]).multiply

    a, b = np.random.default_rng(1).random((2, SIZE, SIZE), np.float32)
    arrays = [cl.array.to_device(queue, each) for each in (a, b, np.empty_like(a))]
    arguments = [*(array.data for array in arrays), np.int32(SIZE)]
    times = []
    for _ in range(10):
        start = time.perf_counter()
        multiply(queue, a.shape, (TILE, TILE), *arguments).wait()
        times.append(time.perf_counter() - start)

    np.testing.assert_allclose(arrays[2].get(), a @ b, rtol=1e-4)
    rate = 2 * SIZE**3 / min(times) / 1e9
    print(f"{queue.device.platform.name} agrees with numpy, at {rate:.0f} GFLOP/s")


if __name__ == "__main__":
    main()
