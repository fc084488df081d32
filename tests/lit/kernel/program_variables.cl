// RUN: %{front-end} spir64 | lanewise-opt --passes=program-variables | FileCheck %s

// Only the constant that no variable points to keeps its symbol.
// CHECK-NOT: @{{first|pointer|pointed}} =
// CHECK: @alone = addrspace(2) constant
// CHECK-NOT: @{{first|pointer|pointed}} =
global char first;
constant int pointed = 7;
constant int alone = 8;
constant int *global pointer = &pointed;

// CHECK-LABEL: @use(
// CHECK: [[BLOCK:%.*]] = call ptr addrspace(1) @lanewise.program_variables()
// CHECK: getelementptr inbounds i8, ptr addrspace(1) [[BLOCK]], i64 8
int use(void) { return *pointer; }

// The block starts as zeros, so `first` needs no store.
// CHECK-LABEL: define spir_kernel void @lanewise.initialise_variables()
// CHECK-NOT: store
// CHECK: store i32 7,
// CHECK-NEXT: store ptr addrspace(2)
// CHECK-NEXT: ret void
