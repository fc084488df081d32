; RUN: lanewise-opt --passes=align-short-loops %s | FileCheck %s

; Only the innermost loop is aligned.
; CHECK: br i1 %again, label %inner, label %latch, !llvm.loop
; CHECK: br i1 %more, label %outer, label %done{{$}}
; CHECK: !"llvm.loop.align", i32 64
define void @nest(i1 %again, i1 %more) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  br i1 %again, label %inner, label %latch
latch:
  br i1 %more, label %outer, label %done
done:
  ret void
}
