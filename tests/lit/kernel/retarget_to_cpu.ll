; RUN: lanewise-opt --passes=retarget-to-cpu %s | FileCheck %s --check-prefixes=CHECK,FMA
; RUN: lanewise-opt --passes=retarget-to-cpu --retarget-cpu=x86-64 %s | FileCheck %s --check-prefixes=CHECK,SSE
; RUN: not lanewise-opt --passes=retarget-to-cpu --retarget-cpu=z80 %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: 'z80' is not the name of an x86-64 or AArch64 CPU

; CHECK: target triple = "x86_64
target triple = "spir64"

; CHECK-LABEL: define float @sqrtf.cl(float %x)
; FMA: call float @llvm.fma.f32(
; SSE: fmul float
; SSE-NEXT: fadd float
; CHECK: [[QUARTER:%.*]] = fmul float %{{.*}}, 2.500000e-01
; CHECK: ret float [[QUARTER]]
define spir_func nofpclass(nan inf) float @sqrtf(float nofpclass(nan inf) %x) "no-nans-fp-math"="true" {
  %sum = call fast float @llvm.fmuladd.f32(float %x, float %x, float %x)
  %quarter = fdiv fast float %sum, 4.0
  ret float %quarter
}

; CHECK-LABEL: define float @least.cl(
; CHECK: call float @sqrtf.cl(float %x)
; CHECK: fcmp olt float %y, %root
; CHECK: select
define spir_func float @least(float %x, float %y) {
  %root = call fast spir_func nofpclass(nan) float @sqrtf(float nofpclass(inf) %x)
  %least = call float @llvm.minnum.f32(float %root, float %y)
  ret float %least
}

; CHECK-NOT: no-nans-fp-math
; CHECK: "prefer-vector-width"="512" "probe-stack"="inline-asm"
