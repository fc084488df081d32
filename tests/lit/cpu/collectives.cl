// RUN: %{front-end} spir64 | lanewise-opt --passes=lower-kernel --local-size=128 | FileCheck %s --implicit-check-not=lanewise.work_group

// CHECK: [[SUM:%.*]] = phi <16 x float>
// CHECK: fadd <16 x float> [[SUM]],
// CHECK: fadd <8 x float>
kernel void k(global float *v) { v[get_global_id(0)] = work_group_reduce_add(v[get_global_id(0)]); }
