// RUN: %{front-end} spir64 -DASK | lanewise-opt --passes=address-space-queries | FileCheck %s
// RUN: %{front-end} spir64 | lanewise-opt --passes=address-space-queries | FileCheck %s --check-prefix=PLAIN

// PLAIN-NOT: ptrtoint

// CHECK-LABEL: @tags(
// CHECK: or i64 %{{.*}}, [[#0x4000000000000000]]
int *tags(local int *p) { return p; }

// CHECK-LABEL: @strips(
// CHECK: [[ADDRESS:%.*]] = and i64
// CHECK: [[POINTER:%.*]] = inttoptr i64 [[ADDRESS]]
// CHECK: load i32, ptr addrspace(4) [[POINTER]]
int strips(int *p) { return *p; }

#ifdef ASK
// CHECK-LABEL: @asks(
// CHECK-NOT: __to_local
// CHECK: icmp eq i64 %{{.*}}, [[#0x4000000000000000]]
local int *asks(int *p) { return to_local(p); }
#endif
