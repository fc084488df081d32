// RUN: %{front-end} spir64 | lanewise-opt --passes=lower-kernel --local-size=256 --tuned --print-step=regions --disable-output | FileCheck %s

// Unrolled, each step of the tree runs over half as many work-items.
// CHECK: @region0(i32 noundef range(i32 0, 128) %0
// CHECK: @region1(i32 noundef range(i32 0, 64) %0
// CHECK: @region7(i32 noundef range(i32 0, 1) %0
kernel void k(local float *partial) {
  int lid = get_local_id(0);
  for (int stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
    if (lid < stride)
      partial[lid] += partial[lid + stride];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
