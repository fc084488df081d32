; RUN: lanewise-opt --passes=hide-constants %s | FileCheck %s

; In the default mode, only what is made from arguments is hidden.
; CHECK-LABEL: @plain(
; CHECK: [[COUNT:%.*]] = call float @llvm.arithmetic.fence.f32(float %count)
; CHECK: fdiv float %sum, [[COUNT]]
define float @plain(ptr addrspace(1) %in, i32 %n) {
  %count = sitofp i32 %n to float
  %loaded = load i32, ptr addrspace(1) %in
  %sum = sitofp i32 %loaded to float
  %mean = fdiv float %sum, %count
  ret float %mean
}

; Loads, literals and results need no fence, but a choice may become a constant.
; CHECK-LABEL: @flushed(
; CHECK: %scaled = fmul float %x, 3.0
; CHECK: [[FACTOR:%.*]] = call float @llvm.arithmetic.fence.f32(float %factor)
; CHECK: fmul float %scaled, [[FACTOR]]
define float @flushed(ptr addrspace(1) %in, i1 %which) "lanewise-denormals-f32"="flush" {
  %x = load float, ptr addrspace(1) %in
  %scaled = fmul float %x, 3.0
  %factor = select i1 %which, float 1.0, float 2.0
  %product = fmul float %scaled, %factor
  ret float %product
}
