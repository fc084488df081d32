// RUN: %{front-end} spir64 | lanewise-opt --passes=lower-kernel --local-size=64 --print-step=regions --disable-output | FileCheck %s

// The loaded value is kept in an array, the counter once for the group, and the index is recomputed.
// CHECK-LABEL: define {{.*}} @region1(
// CHECK-DAG: load i32, ptr %
// CHECK-DAG: load float, ptr %
// CHECK-DAG: {{sub|xor}} {{.*}}63
// CHECK: load float, ptr addrspace(3)
// CHECK-NOT: load i64
// CHECK-LABEL: define {{.*}} @region2(
kernel void k(global float *v, local float *tile, int rounds) {
  int mirrored = 63 - get_local_id(0);
  float x = v[mirrored];
  for (int round = 0; round < rounds; round++) {
    tile[get_local_id(0)] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    x += tile[mirrored];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  v[get_global_id(0)] = x;
}
