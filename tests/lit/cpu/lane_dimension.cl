// RUN: %{front-end} spir64 | lanewise-opt --passes=lower-kernel | FileCheck %s --implicit-check-not=gather --implicit-check-not=scatter

// CHECK: @llvm.masked.store.v16f32
kernel void k(global float *v, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  v[x * n + y] *= 2;
}
