// RUN: lanewise compile %s --target sm_80 -o - | FileCheck %s

// CHECK: .extern .shared .align 128 .b8 [[DYNAMIC:.*]][];
// CHECK-LABEL: .entry k(
// CHECK-NEXT: .param .u64 .ptr .global
// CHECK-NEXT: .param .u64 .ptr .global
// CHECK-NEXT: .param .u32 k_param_2
// CHECK-NEXT: .param .align 8 .b8 k_param_3[24]
// CHECK-NEXT: )
// CHECK-DAG: [[DYNAMIC]]
// CHECK-DAG: ld.global.nc
// CHECK-DAG: sin.approx
// CHECK-DAG: lg2.approx
kernel void k(global float *out, constant float *table, local float *tile) {
  tile[get_local_id(0)] = native_sin(table[get_local_id(0)]);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = native_log(tile[0]);
}
