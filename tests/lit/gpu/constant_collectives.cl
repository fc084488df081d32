// A lane shift and a comparison with a constant must stay two instructions on gfx1100.
// RUN: lanewise compile %s -cl-std=CL3.0 --target gfx1100 -o %t
// RUN: llvm-objdump -d %t | FileCheck %s

// CHECK: v_mov_b32_dpp {{.*}} row_shr:1
// CHECK-NOT: v_cmp{{.*}}_dpp
kernel void least(global uint *v) { v[get_global_id(0)] = work_group_reduce_min(1u); }
