; Converting a 128-bit integer to half calls a function that compiler-rt lacks. Avoided by
; cpu/entry/wide_conversions.cpp.
; RUN: llc -mtriple=x86_64 -mcpu=sapphirerapids %s -o - | FileCheck %s
; RUN: llvm-nm %{build}/lib/lanewise/compiler-rt.a | not grep __floattihf
; CHECK: __floattihf
define half @f(i128 %x) {
  %result = sitofp i128 %x to half
  ret half %result
}
