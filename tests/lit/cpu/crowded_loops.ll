; RUN: lanewise-opt --passes=split-crowded-loops %s | FileCheck %s

; Each sum fills 8 of the 16 registers, so each gets a pass of its own. The first prefetches.
; CHECK: {{^}}pass:
; CHECK: phi <64 x float>
; CHECK-NOT: phi <64 x float>
; CHECK: @llvm.prefetch
; CHECK: {{^}}pass{{[0-9]+}}:
; CHECK: phi <64 x float>
; CHECK-NOT: call void @llvm.prefetch
define <64 x float> @sums(<64 x float> %x, i32 %n, ptr %ahead) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi <64 x float> [ %x, %entry ], [ %added, %loop ]
  %product = phi <64 x float> [ %x, %entry ], [ %multiplied, %loop ]
  %added = fadd <64 x float> %sum, %x
  %multiplied = fmul <64 x float> %product, %x
  call void @llvm.prefetch(ptr %ahead, i32 0, i32 2, i32 1)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %result = fsub <64 x float> %added, %multiplied
  ret <64 x float> %result
}
