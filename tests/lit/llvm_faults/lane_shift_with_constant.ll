; A lane shift is merged into an instruction whose second operand is a constant, which gfx11 cannot
; encode. Avoided by Gfx11Wave in amdgpu/amd_wave.cpp.
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 %s -o %t.s
; RUN: not llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx1100 %t.s -o /dev/null
define i32 @f(i32 %x) {
  %shifted = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 273, i32 15, i32 15, i1 true)
  %low = call i32 @llvm.smin.i32(i32 %shifted, i32 9)
  %clamped = call i32 @llvm.smax.i32(i32 %low, i32 2)
  ret i32 %clamped
}
