; RUN: lanewise-opt --passes=print-shapes --disable-output %s | FileCheck %s

; CHECK-LABEL: shapes of arithmetic
; CHECK: %constant: uniform
; CHECK: %shifted: linear(0 1 2 3)
; CHECK: %scaled: linear(0 5 10 15)
; CHECK: %reversed: linear(0 -1 -2 -3)
; CHECK: %cancelled: uniform
; CHECK: %square: varying
define void @arithmetic(i32 %id, i32 %n) {
  %constant = mul i32 %n, 3
  %shifted = add i32 %id, %constant
  %scaled = mul i32 %shifted, 5
  %reversed = sub i32 %n, %id
  %cancelled = add i32 %reversed, %id
  %square = mul i32 %id, %id
  ret void
}

; CHECK-LABEL: shapes of alignment
; CHECK: %row: uniform
; CHECK: %column: linear(0 1 2 3)
; CHECK: %pair: linear(0 0 1 1)
; CHECK: %partner: linear(0 -1 2 1)
define void @alignment(i32 %aligned_id) {
  %row = lshr i32 %aligned_id, 2
  %column = and i32 %aligned_id, 3
  %pair = lshr i32 %aligned_id, 1
  %partner = xor i32 %aligned_id, 1
  ret void
}

; An extension is linear only where no lane can wrap, which may take a test at run time.
; CHECK-LABEL: shapes of wrapping
; CHECK: %unproven: {{guarded|varying}}
; CHECK: %proven: linear(0 1 2 3)
; CHECK: %wrapped: {{guarded|varying}}
define void @wrapping(i32 %id, i32 %aligned_id) {
  %unproven = zext i32 %id to i64
  %proven = zext i32 %aligned_id to i64
  %near = add i32 %aligned_id, 254
  %byte = trunc i32 %near to i8
  %wrapped = zext i8 %byte to i32
  ret void
}

; CHECK-LABEL: shapes of joins
; CHECK: branch in entry: uniform
; CHECK: %same: uniform
; CHECK: branch in agreed: divergent
; CHECK: %mixed: varying
define void @joins(i32 %id, i32 %n, ptr %out) {
entry:
  %all = icmp sgt i32 %n, 0
  br i1 %all, label %then, label %agreed
then:
  br label %agreed
agreed:
  %same = phi i32 [ 1, %entry ], [ 2, %then ]
  %some = icmp slt i32 %id, %n
  br i1 %some, label %other, label %disagreed
other:
  br label %disagreed
disagreed:
  %mixed = phi i32 [ 1, %agreed ], [ 2, %other ]
  %sum = add i32 %same, %mixed
  store i32 %sum, ptr %out
  ret void
}

; The lanes that are still in a loop agree on its counter, but they leave with different values.
; CHECK-LABEL: shapes of loop
; CHECK: %next: uniform
; CHECK: branch in body: divergent
; CHECK: %trips: varying
define void @loop(i32 %id, ptr %out) {
entry:
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, %id
  br i1 %again, label %body, label %done
done:
  %trips = mul i32 %next, 2
  store i32 %trips, ptr %out
  ret void
}

; CHECK-LABEL: shapes of guesses
; CHECK-NEXT: %clamped: guarded linear(0 1 2 3)
; CHECK-NEXT: %line: guarded uniform
; CHECK-NEXT: %column: guarded linear(0 1 2 3)
; CHECK-NEXT: %masked: guarded linear(0 1 2 3)
define void @guesses(i32 %aligned_id, i32 %n) {
  %clamped = call i32 @llvm.smin.i32(i32 %aligned_id, i32 %n)
  %line = udiv i32 %aligned_id, %n
  %column = urem i32 %aligned_id, %n
  %masked = and i32 %aligned_id, %n
  ret void
}
