// RUN: %{front-end} spir64 | lanewise-opt --passes=lower-kernel --tuned --local-size=64 | FileCheck %s --implicit-check-not=gather

// Sixteen steps along sixteen rows are sixteen loads and a transpose.
// CHECK-COUNT-16: load <16 x float>
// CHECK: shufflevector
kernel void k(global const float *rows, global float *sums) {
  int row = get_group_id(0) * 64 + get_local_id(0);
  float sum = 0;
  for (int i = 0; i < 1024; i++)
    sum += rows[row * 1024 + i];
  sums[row] = sum;
}
