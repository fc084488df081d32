// RUN: %{front-end} spir64 | lanewise-opt --passes=lower-kernel --tuned --huge | FileCheck %s
// RUN: %{front-end} spir64 | lanewise-opt --passes=lower-kernel --tuned | FileCheck %s --check-prefix=SMALL

// CHECK-DAG: call void @llvm.prefetch
// CHECK-DAG: store {{.*}}<16 x float>{{.*}} !nontemporal
// CHECK-DAG: call void @llvm.x86.sse.sfence
// SMALL-NOT: {{prefetch|nontemporal}}
kernel void k(global const float *in, global float *out) {
  out[get_global_id(0)] = 2 * in[get_global_id(0)];
}
