; Optimising leaves the division for the hardware to round.
; RUN: lanewise-opt --passes=directed-rounding %s | opt -S -O2 | FileCheck %s

; CHECK-LABEL: @third(
; CHECK: [[ONE:%.*]] = {{.*}}@llvm.arithmetic.fence.f32(float 1.0
; CHECK: fdiv float [[ONE]],
; CHECK-NOT: call {{.*}}constrained
define float @third() strictfp {
  %third = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float 3.0, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret float %third
}

; CHECK-LABEL: @conversion(
; CHECK: {{[su]}}itofp
define float @conversion() {
  %odd = sitofp i32 16777217 to float
  ret float %odd
}
