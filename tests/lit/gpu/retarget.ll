; RUN: lanewise-opt --passes=gpu-retarget %s | FileCheck %s
; RUN: lanewise-opt --passes=gpu-retarget --gpu=sm_90 %s | FileCheck %s --check-prefix=PTX
target triple = "spir64-unknown-unknown"

%view = type { ptr addrspace(3), i32 }

; CHECK: @table = addrspace(4) constant
@table = addrspace(2) constant [2 x i32] [i32 1, i32 2]

; The field stays at byte 8, though a local pointer now takes 4.
; CHECK-LABEL: define amdgpu_kernel void @keeps_layout(
; CHECK: %view = alloca [16 x i8], align 8, addrspace(5)
; CHECK: getelementptr i8, ptr addrspace(5) %view, i64 8
; CHECK: llvm.memset.p5.i64(ptr addrspace(5) %view, i8 0, i64 16
define spir_kernel void @keeps_layout() {
  %view = alloca %view, align 8
  %length = getelementptr %view, ptr %view, i32 0, i32 1
  store i32 1, ptr %length
  call void @llvm.memset.p0.i64(ptr %view, i8 0, i64 16, i1 false)
  call void @use(ptr %view)
  ret void
}

declare void @use(ptr)

; CHECK-LABEL: define i1 @is_null(
; CHECK: icmp eq ptr addrspace(3) %p, inttoptr (i32 -1 to ptr addrspace(3))
define spir_func i1 @is_null(ptr addrspace(3) %p) {
  %result = icmp eq ptr addrspace(3) %p, null
  ret i1 %result
}

; CHECK-LABEL: define ptr @to_generic(ptr addrspace(5) %p)
; CHECK: addrspacecast ptr addrspace(5) %p to ptr
; PTX-LABEL: define ptr @to_generic(ptr %p)
; PTX-NEXT: ret ptr %p
define spir_func ptr addrspace(4) @to_generic(ptr %p) {
  %generic = addrspacecast ptr %p to ptr addrspace(4)
  ret ptr addrspace(4) %generic
}
