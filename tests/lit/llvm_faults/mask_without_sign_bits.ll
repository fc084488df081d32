; A mask that becomes constant is taken for "all on" if any bit is set, though AVX reads only signs.
; Avoided by x86/native_masked_loads.cpp.
; RUN: llc -mtriple=x86_64 -mcpu=haswell %s -o - | FileCheck %s
; CHECK: {{vmovups|vmovdqu}} {{(32)?}}(%rdi)
define <8 x i64> @f(ptr %p, <8 x i1> %on) {
  %some = select <8 x i1> %on, <8 x i1> <i1 0, i1 0, i1 0, i1 1, i1 1, i1 1, i1 1, i1 1>, <8 x i1> zeroinitializer
  %mask = shufflevector <8 x i1> %some, <8 x i1> zeroinitializer, <8 x i32> <i32 2, i32 8, i32 8, i32 8, i32 8, i32 3, i32 8, i32 8>
  %loaded = call <8 x i64> @llvm.masked.load.v8i64.p0(ptr align 1 %p, <8 x i1> %mask, <8 x i64> poison)
  ret <8 x i64> %loaded
}
