; RUN: lanewise-opt --passes=wrap-signed-overflow %s | FileCheck %s

; CHECK: %index = mul nsw i32
; CHECK: %hash = mul i32
; CHECK: %next = add nsw i32
define void @hashes(ptr %data, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = mul nsw i32 %i, 3
  %address = getelementptr i32, ptr %data, i32 %index
  %old = load i32, ptr %address
  %hash = mul nsw i32 %old, %n
  store i32 %hash, ptr %address
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
