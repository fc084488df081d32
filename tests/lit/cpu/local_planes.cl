// RUN: %{front-end} spir64 > %t.ll
// RUN: lanewise-opt --passes=lower-kernel --local-size=16 --print-step=regions %t.ll | FileCheck %s
// RUN: %{front-end} spir64 -DSTEP=5 | lanewise-opt --passes=lower-kernel --local-size=16 --print-step=regions | FileCheck %s --check-prefix=APART

#ifndef STEP
#define STEP 1
#endif

// The second member lies a plane of 1,024 floats after the first.
// CHECK: getelementptr {{.*}}i8, ptr addrspace(3) %{{.*}}, i64 4096
// Lanes that read elements far apart load each of them whole.
// APART-NOT: ptr addrspace(3) %{{.*}}, i64 4096
kernel void k(global const float2 *in, global float *out, int count) {
  local float2 tile[1024];
  int x = get_local_id(0);
  tile[x] = in[x];
  barrier(CLK_LOCAL_MEM_FENCE);
  float total = 0;
  for (int i = 0; i < count; i++)
    total += tile[x * STEP + i].x * tile[x * STEP + i].y;
  out[x] = total;
}
