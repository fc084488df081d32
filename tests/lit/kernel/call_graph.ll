; RUN: lanewise-opt --passes=keep-first-kernel,check-calls %s \
; RUN:   | FileCheck %s --implicit-check-not=unreached --implicit-check-not=@second
; RUN: not lanewise-opt --passes=check-calls %s 2>&1 | FileCheck %s --check-prefix=WHOLE

; CHECK: @pointed = internal addrspace(2) constant
; CHECK: @pointer = internal addrspace(2) constant
; CHECK: define internal ptr addrspace(2) @helper()
; CHECK: define spir_kernel void @first()
; WHOLE: 'second' calls 'unreached_function', which is not defined

@pointed = addrspace(2) constant i32 1
@pointer = addrspace(2) constant ptr addrspace(2) @pointed
@unreached_variable = addrspace(2) constant ptr addrspace(2) @pointed

declare void @unreached_function()

define ptr addrspace(2) @helper() {
  ret ptr addrspace(2) @pointer
}

define spir_kernel void @first() {
  call ptr addrspace(2) @helper()
  ret void
}

define spir_kernel void @second() {
  call void @unreached_function()
  ret void
}
