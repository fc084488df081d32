// RUN: %{front-end} spir64 -DSIDE=8 | lanewise-opt --passes=lower-kernel --tuned --plan=2 --global-size=1024 | FileCheck %s
// RUN: %{front-end} spir64 -DSIDE=4 | lanewise-opt --passes=lower-kernel --tuned --plan=2 --global-size=1024 | FileCheck %s --check-prefix=FITS

// 64 sums take three passes with 32 registers, and 16 sums take one.
// CHECK-COUNT-3: {{^}}pass{{[0-9]*}}:
// FITS-NOT: {{^}}pass
kernel void k(global const float *a, global const float *b, global float *c, int depth) {
  int x = get_global_id(0);
  float sums[SIDE][SIDE] = {};
  for (int d = 0; d < depth; d++)
    for (int i = 0; i < SIDE; i++)
      for (int j = 0; j < SIDE; j++)
        sums[i][j] += a[d * SIDE + i] * b[(d * SIDE + j) * 1024 + x];
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++)
      c[(i * SIDE + j) * 1024 + x] = sums[i][j];
}
