; RUN: lanewise-opt --passes=vectorise %s | FileCheck %s --implicit-check-not='call {{.*}}@llvm.masked.{{gather|scatter}}'

; CHECK-LABEL: @adjacent.simd(
; CHECK: load <4 x float>
; CHECK: store <4 x float>
define void @adjacent(i64 %aligned_id, ptr %in, ptr %out) {
  %from = getelementptr inbounds float, ptr %in, i64 %aligned_id
  %to = getelementptr inbounds float, ptr %out, i64 %aligned_id
  %value = load float, ptr %from
  store float %value, ptr %to
  ret void
}

; CHECK-LABEL: @uniform.simd(
; CHECK: load float
; CHECK: store <4 x float>
define void @uniform(i64 %aligned_id, ptr %in, ptr %out) {
  %to = getelementptr inbounds float, ptr %out, i64 %aligned_id
  %value = load float, ptr %in
  store float %value, ptr %to
  ret void
}

; CHECK-LABEL: @reversed.simd(
; CHECK: load <4 x float>
; CHECK: shufflevector {{.*}} <i32 3, i32 2, i32 1, i32 0>
define void @reversed(i64 %aligned_id, ptr %in, ptr %out) {
  %index = sub nsw i64 1000, %aligned_id
  %from = getelementptr inbounds float, ptr %in, i64 %index
  %to = getelementptr inbounds float, ptr %out, i64 %aligned_id
  %value = load float, ptr %from
  store float %value, ptr %to
  ret void
}

; Two members of a struct cover memory densely, so neither needs a mask.
; CHECK-LABEL: @members.simd(
; CHECK-NOT: masked
; CHECK: load <{{4|8}} x float>
; CHECK-NOT: masked
; CHECK: store <4 x float>
define void @members(i64 %aligned_id, ptr %in, ptr %out) {
  %first = getelementptr inbounds { float, float }, ptr %in, i64 %aligned_id, i32 0
  %second = getelementptr inbounds { float, float }, ptr %in, i64 %aligned_id, i32 1
  %x = load float, ptr %first
  %y = load float, ptr %second
  %sum = fadd float %x, %y
  %to = getelementptr inbounds float, ptr %out, i64 %aligned_id
  store float %sum, ptr %to
  ret void
}

; The gaps belong to other threads, and must not be written.
; CHECK-LABEL: @gaps.simd(
; CHECK-NOT: {{^ *}}store <
; CHECK: ret i1
define void @gaps(i64 %aligned_id, ptr %out) {
  %to = getelementptr inbounds { float, float }, ptr %out, i64 %aligned_id, i32 0
  store float 1.0, ptr %to
  ret void
}

; CHECK-LABEL: @one_counter.simd(
; CHECK: atomicrmw add
; CHECK-NOT: atomicrmw
; CHECK: ret i1
define void @one_counter(i32 %id, ptr %counter) {
  %old = atomicrmw add ptr %counter, i32 %id monotonic
  ret void
}
