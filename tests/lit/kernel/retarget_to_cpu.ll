; RUN: lanewise-opt --passes=retarget-to-cpu %s | FileCheck %s --check-prefixes=CHECK,FMA
; RUN: lanewise-opt --passes=retarget-to-cpu --retarget-cpu=x86-64 %s | FileCheck %s --check-prefixes=CHECK,SSE
; RUN: not lanewise-opt --passes=retarget-to-cpu --retarget-cpu=z80 %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: 'z80' is not the name of an x86-64 CPU

; CHECK: target triple = "x86_64
target triple = "spir64"

; CHECK-LABEL: define float @sqrtf.cl(
; FMA: call nnan ninf nsz float @llvm.fma.f32(
; SSE: fmul nnan ninf nsz float
; SSE-NEXT: fadd nnan ninf nsz float
; CHECK: [[QUARTER:%.*]] = fmul nnan ninf nsz float %{{.*}}, 2.500000e-01
; CHECK: ret float [[QUARTER]]
define spir_func float @sqrtf(float %x) {
  %sum = call fast float @llvm.fmuladd.f32(float %x, float %x, float %x)
  %quarter = fdiv fast float %sum, 4.0
  ret float %quarter
}

; CHECK: "prefer-vector-width"="512" "probe-stack"="inline-asm"
