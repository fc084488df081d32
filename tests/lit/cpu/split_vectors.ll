; RUN: lanewise-opt --passes=split-vectors %s | FileCheck %s --implicit-check-not='fmul <'

; CHECK-LABEL: @square(
; CHECK-COUNT-3: fmul float
define void @square(ptr addrspace(1) %data) {
  %value = load <3 x float>, ptr addrspace(1) %data
  %square = fmul <3 x float> %value, %value
  store <3 x float> %square, ptr addrspace(1) %data
  ret void
}
