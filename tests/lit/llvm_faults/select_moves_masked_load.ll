; InstCombine folds a select into a masked load and moves the load past a store
; (llvm/llvm-project#215453). Avoided by the freeze in simd/memory/dense_access.cpp.
; RUN: opt -passes=instcombine -S %s | FileCheck %s
; CHECK: store <4 x i32>
; CHECK: @llvm.masked.load
; CHECK: ret
define <4 x i32> @f(ptr %p, <4 x i1> %mask, <4 x i32> %other) {
  %old = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %p, <4 x i1> %mask, <4 x i32> poison)
  store <4 x i32> zeroinitializer, ptr %p
  %result = select <4 x i1> %mask, <4 x i32> %old, <4 x i32> %other
  ret <4 x i32> %result
}
