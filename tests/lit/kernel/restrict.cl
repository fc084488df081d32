// RUN: %{front-end} spir64 | lanewise-opt --passes=group-functions,drop-restrict | FileCheck %s

// CHECK: @waits(ptr addrspace(1) noundef %p)
void waits(global int *restrict p) { barrier(CLK_GLOBAL_MEM_FENCE); }

// CHECK: @caller(ptr addrspace(1) noundef %p)
void caller(global int *restrict p) { waits(p); }

// CHECK: @alone(ptr addrspace(1) noalias noundef %p)
void alone(global int *restrict p) { *p = 1; }
