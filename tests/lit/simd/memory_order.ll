; RUN: lanewise-opt --passes=vectorise %s | FileCheck %s

; CHECK-LABEL: @same_operations.simd(
; CHECK-NOT: shufflevector
; CHECK: ret i1
define void @same_operations(i64 %id, ptr %data) {
  %first = getelementptr [2 x float], ptr %data, i64 %id
  %second = getelementptr i8, ptr %first, i64 4
  %x = load float, ptr %first
  %y = load float, ptr %second
  %xx = fmul float %x, %x
  %yy = fmul float %y, %y
  store float %xx, ptr %first
  store float %yy, ptr %second
  ret void
}

; CHECK-LABEL: @different_operations.simd(
; CHECK: shufflevector
; CHECK: fadd <4 x float>
; CHECK: shufflevector
define void @different_operations(i64 %id, ptr %data) {
  %first = getelementptr [2 x float], ptr %data, i64 %id
  %second = getelementptr i8, ptr %first, i64 4
  %x = load float, ptr %first
  %y = load float, ptr %second
  %sum = fadd float %x, %y
  %difference = fsub float %x, %y
  store float %sum, ptr %first
  store float %difference, ptr %second
  ret void
}

; A flag that only one member has must not reach the other.
; CHECK-LABEL: @different_flags.simd(
; CHECK-NOT: shufflevector
; CHECK-COUNT-2: mul <4 x i32>
define void @different_flags(i64 %id, ptr %data) {
  %first = getelementptr [2 x i32], ptr %data, i64 %id
  %second = getelementptr i8, ptr %first, i64 4
  %x = load i32, ptr %first
  %y = load i32, ptr %second
  %xx = mul nsw i32 %x, %x
  %yy = mul i32 %y, %y
  store i32 %xx, ptr %first
  store i32 %yy, ptr %second
  ret void
}

; Only the product of the vectors is taken apart, however far from each other they lie.
; CHECK-LABEL: @members_part.simd(
; CHECK-NOT: shufflevector
; CHECK-COUNT-2: fmul <4 x float>
; CHECK-COUNT-2: shufflevector
; CHECK-NEXT: fsub <4 x float>
define void @members_part(i64 %id, ptr %data) {
  %a = getelementptr [2 x float], ptr %data, i64 %id
  %a1 = getelementptr i8, ptr %a, i64 4
  %b = getelementptr i8, ptr %a, i64 4294967296
  %b1 = getelementptr i8, ptr %a, i64 4294967300
  %ax = load float, ptr %a
  %ay = load float, ptr %a1
  %bx = load float, ptr %b
  %by = load float, ptr %b1
  %x = fmul float %ax, %bx
  %y = fmul float %ay, %by
  %difference = fsub float %x, %y
  %out = getelementptr float, ptr %data, i64 %id
  store float %difference, ptr %out
  ret void
}
