// RUN: %{front-end} spir64 | lanewise-opt --passes=lower-kernel --tuned --huge | FileCheck %s

// CHECK-NOT: call void @llvm.prefetch
// CHECK: store {{.*}} !nontemporal
kernel void k(global const float *in, global float *out) {
  float sum = 0;
#pragma unroll
  for (int plane = 0; plane < 16; ++plane)
    sum += in[get_global_id(0) + plane * 1000000];
  out[get_global_id(0)] = sum;
}
