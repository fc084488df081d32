// The kernels of kernels.cl in CUDA, with CUB's block primitives. They state what Lanewise learns
// at a launch: the size of a group, and that buffers do not overlap.
#include "algorithms.h"

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#define KERNEL extern "C" __global__ __launch_bounds__(ITEMS) void

KERNEL saxpy(int n, float a, const float *__restrict__ x, float *__restrict__ y) {
  const int i = blockIdx.x * ITEMS + threadIdx.x;
  if (i < n)
    y[i] += a * x[i];
}

KERNEL nbody(int n, const float4 *__restrict__ bodies, float4 *__restrict__ pulls) {
  const int i = blockIdx.x * ITEMS + threadIdx.x;
  const float4 own = bodies[i];
  float x = 0, y = 0, z = 0;
  for (int j = 0; j < n; j++) {
    const float4 other = bodies[j];
    const float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
    const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
    const float scale = other.w * inverse * inverse * inverse;
    x += dx * scale;
    y += dy * scale;
    z += dz * scale;
  }
  pulls[i] = {x, y, z, 0};
}

KERNEL black_scholes(const float *__restrict__ spot, const float *__restrict__ strike,
                     const float *__restrict__ years, float2 *__restrict__ prices) {
  const int i = blockIdx.x * ITEMS + threadIdx.x;
  float call, put;
  price_option(spot[i], strike[i], years[i], &call, &put);
  prices[i] = {call, put};
}

KERNEL sha256(int n, const unsigned *__restrict__ blocks, unsigned *__restrict__ digests) {
  const int i = blockIdx.x * ITEMS + threadIdx.x;
  unsigned w[64], state[8];
  for (int t = 0; t < 16; t++)
    w[t] = blocks[t * n + i];
  hash_block(w, state);
  for (int t = 0; t < 8; t++)
    digests[t * n + i] = state[t];
}

KERNEL stencil(int n, const float *__restrict__ in, float *__restrict__ out) {
  const int x = blockIdx.x * TILE + threadIdx.x;
  const int y = blockIdx.y * TILE + threadIdx.y;
  const int i = y * n + x;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
    out[i] = 0.5f * in[i] + 0.125f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

KERNEL transpose(int n, const float *__restrict__ in, float *__restrict__ out) {
  __shared__ float tile[TILE][TILE + 1];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int left = blockIdx.x * TILE;
  const int top = blockIdx.y * TILE;
  tile[y][x] = in[(top + y) * n + left + x];
  __syncthreads();
  out[(left + y) * n + top + x] = tile[x][y];
}

KERNEL histogram(const uint4 *__restrict__ in, unsigned *__restrict__ bins) {
  __shared__ unsigned counts[ITEMS];
  const int id = threadIdx.x;
  counts[id] = 0;
  __syncthreads();
  const uint4 v = in[blockIdx.x * ITEMS + id];
  atomicAdd(&counts[v.x % ITEMS], 1);
  atomicAdd(&counts[v.y % ITEMS], 1);
  atomicAdd(&counts[v.z % ITEMS], 1);
  atomicAdd(&counts[v.w % ITEMS], 1);
  __syncthreads();
  atomicAdd(&bins[id], counts[id]);
}

KERNEL reduce(int count, const int4 *__restrict__ in, int *__restrict__ total) {
  using Reduce = cub::BlockReduce<int, ITEMS>;
  __shared__ Reduce::TempStorage storage;
  int sum = 0;
  for (int i = blockIdx.x * ITEMS + threadIdx.x; i < count; i += gridDim.x * ITEMS) {
    const int4 v = in[i];
    sum += v.x + v.y + v.z + v.w;
  }
  sum = Reduce(storage).Sum(sum);
  if (threadIdx.x == 0)
    atomicAdd(total, sum);
}

KERNEL scan(const int4 *__restrict__ in, int4 *__restrict__ out) {
  using Scan = cub::BlockScan<int, ITEMS, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage storage;
  const int i = blockIdx.x * ITEMS + threadIdx.x;
  const int4 v = in[i];
  int values[4] = {v.x, v.y, v.z, v.w};
  Scan(storage).InclusiveSum(values, values);
  out[i] = {values[0], values[1], values[2], values[3]};
}

KERNEL sgemm(int n, const float *__restrict__ a, const float *__restrict__ b,
             float *__restrict__ c) {
  __shared__ float aTile[TILE][TILE];
  __shared__ float bTile[TILE][TILE];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int column = blockIdx.x * TILE + x;
  const int row = blockIdx.y * TILE + y;

  float sum = 0.0f;
  for (int base = 0; base < n; base += TILE) {
    aTile[y][x] = a[row * n + base + x];
    bTile[y][x] = b[(base + y) * n + column];
    __syncthreads();
    for (int i = 0; i < TILE; i++)
      sum += aTile[y][i] * bTile[i][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}
