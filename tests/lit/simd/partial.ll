; Lanes beyond the end of a range touch no memory.
; RUN: lanewise-opt --passes=vectorise --simd-partial --simd-lanes=8 %s | FileCheck %s

; CHECK-LABEL: @copy.simd(
; CHECK-NOT: {{load|store}} <
; CHECK: @llvm.masked.load.v8f32
; CHECK-NOT: {{load|store}} <
; CHECK: @llvm.masked.store.v8f32
define void @copy(i64 %aligned_id, ptr %in, ptr %out) {
  %from = getelementptr inbounds float, ptr %in, i64 %aligned_id
  %to = getelementptr inbounds float, ptr %out, i64 %aligned_id
  %value = load float, ptr %from
  store float %value, ptr %to
  ret void
}
