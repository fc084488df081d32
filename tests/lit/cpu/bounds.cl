// RUN: %{front-end} spir64 | lanewise-opt --passes=lower-kernel --print-step=vector | FileCheck %s

// However short the code behind a bound, it is skipped if no lane is on.
// CHECK: br i1 %{{.*}}, label %[[LANES:.*\.lanes]],
// CHECK: [[LANES]]:
// CHECK: llvm.masked.store
kernel void k(global int *out, int count) {
  if (get_global_id(0) < count)
    out[get_global_id(0)] = 1;
}
