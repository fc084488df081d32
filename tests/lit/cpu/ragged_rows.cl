// RUN: %{front-end} spir64 | lanewise-opt --passes=lower-kernel | FileCheck %s --implicit-check-not="<16 x"
// RUN: %{front-end} spir64 | lanewise-opt --passes=lower-kernel --tuned --plan=2 | FileCheck %s --check-prefix=FORCED

// Two long rows are summed side by side.
// CHECK: rows{{[0-9]*}}:
// CHECK-COUNT-2: fadd float
// CHECK: br i1 {{.*}}label %rows
// FORCED: fadd <16 x float>
kernel void k(global const int *start, global const float *values, global float *sums) {
  int row = get_global_id(0);
  float sum = 0;
  for (int i = start[row]; i < start[row + 1]; i++)
    sum += values[i];
  sums[row] = sum;
}
