// The kernels of benchmark.cl in CUDA. Each exported function starts one launch.
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

namespace {

constexpr int kItems = 256;
constexpr int kTile = 16;

__global__ __launch_bounds__(kItems) void reduce(const int4 *__restrict__ in, int *total,
                                                 int count) {
  using Reduce = cub::BlockReduce<int, kItems>;
  __shared__ Reduce::TempStorage storage;
  int sum = 0;
  for (int i = blockIdx.x * kItems + threadIdx.x; i < count; i += gridDim.x * kItems) {
    const int4 v = in[i];
    sum += v.x + v.y + v.z + v.w;
  }
  sum = Reduce(storage).Sum(sum);
  if (threadIdx.x == 0)
    atomicAdd(total, sum);
}

__global__ __launch_bounds__(kItems) void scan(const int4 *__restrict__ in,
                                               int4 *__restrict__ out) {
  using Scan = cub::BlockScan<int, kItems, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage storage;
  const int i = blockIdx.x * kItems + threadIdx.x;
  const int4 v = in[i];
  int values[4] = {v.x, v.y, v.z, v.w};
  Scan(storage).InclusiveSum(values, values);
  out[i] = {values[0], values[1], values[2], values[3]};
}

__global__ __launch_bounds__(kTile *kTile) void sgemm(int n, const float *__restrict__ a,
                                                      const float *__restrict__ b,
                                                      float *__restrict__ c) {
  __shared__ float aTile[kTile][kTile];
  __shared__ float bTile[kTile][kTile];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int column = blockIdx.x * kTile + x;
  const int row = blockIdx.y * kTile + y;

  float sum = 0.0f;
  for (int base = 0; base < n; base += kTile) {
    aTile[y][x] = a[row * n + base + x];
    bTile[y][x] = b[(base + y) * n + column];
    __syncthreads();
    for (int i = 0; i < kTile; i++)
      sum += aTile[y][i] * bTile[i][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

} // namespace

extern "C" void launchReduce(const int4 *in, int *total, int count, int groups) {
  reduce<<<groups, kItems>>>(in, total, count);
}

extern "C" void launchScan(const int4 *in, int4 *out, int count) {
  scan<<<count / kItems, kItems>>>(in, out);
}

extern "C" void launchSgemm(int n, const float *a, const float *b, float *c) {
  sgemm<<<dim3(n / kTile, n / kTile), dim3(kTile, kTile)>>>(n, a, b, c);
}
