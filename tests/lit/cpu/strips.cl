// RUN: %{front-end} spir64 | lanewise-opt --passes=lower-kernel --local-size=1 | FileCheck %s
// RUN: %{front-end} spir64 | lanewise-opt --passes=lower-kernel --local-size=6 | FileCheck %s

// Neighbouring groups share a vector.
// CHECK: @llvm.masked.store.v16i32
kernel void k(global int *v) { v[get_group_id(0) * get_local_size(0) + get_local_id(0)] = 1; }
