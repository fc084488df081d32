// RUN: %{front-end} spir64 | lanewise-opt --passes=group-functions | FileCheck %s --implicit-check-not=@_Z

// CHECK-LABEL: @typed(
// CHECK: @lanewise.work_group.reduce.smin.i32(
// CHECK: @lanewise.work_group.reduce.umin.i32(
// CHECK: @lanewise.work_group.scan_exclusive.fmax.f64(
// CHECK: @lanewise.sub_group.scan_inclusive.add.i8(
// CHECK: @lanewise.sub_group.reduce.or.i32(
void typed(int i, uint u, double d, uchar c) {
  work_group_reduce_min(i);
  work_group_reduce_min(u);
  work_group_scan_exclusive_max(d);
  sub_group_scan_inclusive_add(c);
  sub_group_any(i);
}

// CHECK-LABEL: @broadcasts(
// CHECK: @lanewise.local_size.x()
// CHECK: [[LINEAR:%.*]] = add nuw nsw i32 %{{.*}}, 3
// CHECK: @lanewise.work_group.broadcast.f32(float %{{.*}}, i32 [[LINEAR]])
// CHECK-COUNT-2: @lanewise.sub_group.broadcast.i64(
void broadcasts(float f, long2 v) {
  work_group_broadcast(f, 3, 2);
  sub_group_broadcast(v, 1);
}

// CHECK-LABEL: @barriers(
// CHECK-NOT: fence
// CHECK: @lanewise.work_group.barrier()
// CHECK-NEXT: @lanewise.sub_group.barrier()
// CHECK-NEXT: fence release
// CHECK-NEXT: @lanewise.work_group.barrier()
// CHECK-NEXT: fence acquire
void barriers(void) {
  barrier(CLK_LOCAL_MEM_FENCE);
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
}
