; RUN: lanewise-opt --passes=full-iterations,vectorise %s | FileCheck %s

; CHECK-LABEL: @grid_stride.simd(
; CHECK: store <4 x i32>
; CHECK: @llvm.masked.store.v4i32
define void @grid_stride(i64 %id, ptr %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %id, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %out, i64 %i
  store i32 1, ptr %at
  %next = add i64 %i, 1024
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}
