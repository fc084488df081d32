; RUN: lanewise-opt --passes=normalise-control-flow %s > %t.ll
; RUN: not grep switch %t.ll
; RUN: opt -passes='print<cycles>' -disable-output %t.ll 2>&1 | FileCheck %s

; The cycle of left and right has two entries, and must end with one.
; CHECK: depth=1: entries({{[^ ]+}})
define void @tangle(i32 %id, ptr %out) {
entry:
  switch i32 %id, label %done [ i32 0, label %left
                                i32 1, label %right ]
left:
  %x = load volatile i1, ptr %out
  br i1 %x, label %right, label %done
right:
  %y = load volatile i1, ptr %out
  br i1 %y, label %left, label %done
done:
  ret void
}
