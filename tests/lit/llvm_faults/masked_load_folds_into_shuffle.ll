; A masked load is folded into a shuffle with the same mask, which then reads all lanes' memory.
; Avoided by x86/masked_load_folds.cpp.
; RUN: llc -mtriple=x86_64 -mcpu=x86-64-v4 %s -o - | FileCheck %s
; CHECK: vpshufd {{.*}}(%rdi), %xmm{{.*}}{%k1}
define <4 x i32> @f(ptr %p, <4 x i32> %a, <4 x i32> %b) {
  %mask = icmp slt <4 x i32> %a, %b
  %loaded = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %p, <4 x i1> %mask, <4 x i32> zeroinitializer)
  %moved = shufflevector <4 x i32> %loaded, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %result = select <4 x i1> %mask, <4 x i32> %moved, <4 x i32> %a
  ret <4 x i32> %result
}
