; FixIrreducible redirects one edge of a branch to two entries of a cycle, but moves the phis of
; both. Avoided in support/reducible.cpp.
; RUN: not --crash opt -passes=fix-irreducible -disable-output %s
define i32 @f(i1 %c, i1 %d, i1 %e, i32 %n) {
entry:
  br i1 %c, label %a, label %b
a:
  %x = phi i32 [ 0, %entry ], [ %y, %b ], [ 5, %both ]
  br i1 %d, label %b, label %both
b:
  %y = phi i32 [ 1, %entry ], [ %x, %a ], [ 7, %both ]
  br i1 %e, label %a, label %exit
both:
  br i1 %e, label %a, label %b
exit:
  ret i32 %y
}
