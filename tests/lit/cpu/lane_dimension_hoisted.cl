// RUN: %{front-end} spir64 | lanewise-opt --passes=lower-kernel --cpu=haswell --local-size=8,16 | FileCheck %s

// The loads of `b` stand in the innermost loop, but leave it. So lanes follow dimension 1, along
// which `a` is uniform.
// CHECK-NOT: load <4 x float>
// CHECK: load <8 x float>
// CHECK-NOT: load <4 x float>
kernel void k(global const float4 *a, global const float4 *b, global float4 *c, int n) {
  int column = get_group_id(0) * 16 + get_local_id(1), row = get_local_id(0) * 4;
  float4 sum[4] = {0};
  for (int i = 0; i < n; i++) {
    global const float4 *y = b + i * 4 * n + column;
#pragma unroll
    for (int r = 0; r < 4; r++) {
      float4 x = a[(row + r) * n + i];
      sum[r] += x.x * y[0] + x.y * y[n] + x.z * y[2 * n] + x.w * y[3 * n];
    }
  }
  c[row * n + column] = sum[0] + sum[1] + sum[2] + sum[3];
}
