; One lane of a truncated vector is stored at its width before truncation. Avoided by
; splitGappedStores in x86/x86_target.cpp.
; RUN: llc -mtriple=x86_64 -mcpu=x86-64-v4 %s -o - | FileCheck %s
; CHECK: {{vmovss|vmovd|movl}} {{.*}}(%rdi)
define void @f(ptr %p, <16 x i32> %wide) {
  %narrow = trunc <16 x i32> %wide to <16 x i8>
  call void @llvm.masked.store.v16i8.p0(<16 x i8> %narrow, ptr align 1 %p, <16 x i1> <i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0>)
  ret void
}
