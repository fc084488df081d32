// DEFINE: %{lower} = lanewise-opt --passes=lower-kernel --tuned --global-size=4096 --print-step=regions --disable-output
// RUN: %{front-end} spir64 | %{lower} --huge | FileCheck %s
// RUN: %{front-end} spir64 | %{lower} | FileCheck %s --check-prefix=SMALL

// CHECK: phi i32
// CHECK-LABEL: define {{.*}} @round(
// CHECK-NOT: phi i32
// CHECK: store float
// SMALL-NOT: @round
kernel void k(global const float *in, global float *out, int n) {
  for (int i = get_global_id(0); i < n; i += get_global_size(0))
    out[i] = 2 * in[i];
}
