; RUN: lanewise-opt --passes=split-vectors %s | FileCheck %s --implicit-check-not='fmul <'

; CHECK-LABEL: @square(
; CHECK-COUNT-3: fmul float
define void @square(ptr addrspace(1) %data) {
  %value = load <3 x float>, ptr addrspace(1) %data
  %square = fmul <3 x float> %value, %value
  store <3 x float> %square, ptr addrspace(1) %data
  ret void
}

; CHECK-LABEL: @partly_set(
; CHECK: [[WORD:%.+]] = zext i8 %byte to i32
; CHECK: store i32 [[WORD]]
define void @partly_set(ptr addrspace(1) %data, i8 %byte) {
  %value = insertelement <4 x i8> poison, i8 %byte, i32 0
  store <4 x i8> %value, ptr addrspace(1) %data
  ret void
}
