; RUN: lanewise-opt --passes=vectorise %s | FileCheck %s

; CHECK-LABEL: @indirect.simd(
; CHECK: getelementptr i32, ptr %{{.*}}, <4 x i32>
; CHECK: @llvm.masked.gather.v4f32
define void @indirect(i64 %id, ptr %data, ptr %table) {
  %at = getelementptr i32, ptr %data, i64 %id
  %index = load i32, ptr %at
  %wide = sext i32 %index to i64
  %from = getelementptr inbounds float, ptr %table, i64 %wide
  %value = load float, ptr %from
  store float %value, ptr %at
  ret void
}

; CHECK-LABEL: @records.simd(
; CHECK-COUNT-4: load <2 x float>
define void @records(i64 %id, ptr %data, ptr %table) {
  %at = getelementptr i32, ptr %data, i64 %id
  %index = load i32, ptr %at
  %wide = sext i32 %index to i64
  %first = getelementptr inbounds [2 x float], ptr %table, i64 %wide
  %second = getelementptr inbounds i8, ptr %first, i64 4
  %x = load float, ptr %first
  %y = load float, ptr %second
  %sum = fadd float %x, %y
  store float %sum, ptr %at
  ret void
}

; CHECK-LABEL: @scattered_records.simd(
; CHECK-COUNT-4: store <2 x i32>
define void @scattered_records(i64 %id, ptr %data, ptr %table) {
  %at = getelementptr i32, ptr %data, i64 %id
  %index = load i32, ptr %at
  %wide = sext i32 %index to i64
  %first = getelementptr inbounds [2 x i32], ptr %table, i64 %wide
  %second = getelementptr inbounds i8, ptr %first, i64 4
  store i32 %index, ptr %first
  store i32 7, ptr %second
  ret void
}
