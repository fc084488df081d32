// RUN: %{front-end} spir64 \
// RUN:   | lanewise-opt --passes=keep-first-kernel,work-item-functions,group-functions,check-accesses \
// RUN:   | opt -S -passes=mem2reg,instsimplify | FileCheck %s

// An access that is within bounds at compile time has no check, nor has a barrier that all reach.
// CHECK-LABEL: define {{.*}} @k(
// CHECK: @lanewise.check_state()
// CHECK-NOT: br i1
// CHECK: store i32 1, ptr addrspace(3)
// CHECK-NEXT: @lanewise.work_group.barrier()

// CHECK: [[OFFSET:%.*]] = mul i64 %{{.*}}, 4
// CHECK: [[INSIDE:%.*]] = icmp ult i64 [[OFFSET]], 29
// CHECK: br i1 [[INSIDE]], label %[[ACCESS:.*]], label %[[REPORT:.*]], !prof
// CHECK: [[ACCESS]]:
// CHECK-NEXT: [[VALUE:%.*]] = load i32, ptr addrspace(3)
// CHECK: [[REPORT]]:
// CHECK: call void %{{.*}}(ptr addrspace(1) %{{.*}}, i32 0, i32 1, i64 [[OFFSET]], i64 4,
// CHECK: phi i32 [ [[VALUE]], %[[ACCESS]] ], [ 0, %[[REPORT]] ]
kernel void k(global int *out) {
  local int tile[8];
  tile[7] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  *out = tile[get_local_id(0)];
}
