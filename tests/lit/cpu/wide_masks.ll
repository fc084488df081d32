; RUN: lanewise-opt --passes=widen-masks %s | FileCheck %s --implicit-check-not="phi <8 x i1>"

; CHECK: sext <8 x i1> %first to <8 x i32>
; CHECK: [[WIDE:%.*]] = phi <8 x i32>
; CHECK: [[MASK:%.*]] = icmp slt <8 x i32> [[WIDE]], zeroinitializer
; CHECK: select <8 x i1> [[MASK]]
define <8 x float> @merge(<8 x float> %x, <8 x float> %y, i1 %skip) {
entry:
  %first = fcmp olt <8 x float> %x, %y
  br i1 %skip, label %join, label %other
other:
  %second = fcmp oeq <8 x float> %x, %y
  br label %join
join:
  %mask = phi <8 x i1> [ %first, %entry ], [ %second, %other ]
  %chosen = select <8 x i1> %mask, <8 x float> %x, <8 x float> %y
  ret <8 x float> %chosen
}
