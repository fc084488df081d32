; RUN: lanewise-opt --passes=vectorise --simd-rows=4 --simd-may-decline %s | FileCheck %s

; One test of the bound serves all rows, which share the vector load and need no mask.
; CHECK-LABEL: @outer_product.simd(
; CHECK: load <4 x float>
; CHECK-NOT: load <4 x float>
; CHECK-COUNT-4: load float
; CHECK-NOT: masked
; CHECK-COUNT-4: store <4 x float>
define void @outer_product(i64 %id, i64 %row, ptr %a, ptr %b, ptr %c, i64 %n) {
entry:
  %inside = icmp ult i64 %row, %n
  br i1 %inside, label %body, label %end
body:
  %inB = getelementptr float, ptr %b, i64 %id
  %right = load float, ptr %inB
  %inA = getelementptr float, ptr %a, i64 %row
  %left = load float, ptr %inA
  %product = fmul float %left, %right
  %inC = getelementptr [100 x float], ptr %c, i64 %row, i64 %id
  store float %product, ptr %inC
  br label %end
end:
  ret void
}

; After a store it is too late to decline.
; CHECK-LABEL: @late_bound.simd(
; CHECK-DAG: @llvm.masked.store
; CHECK-DAG: ret i1 true
define void @late_bound(i64 %id, ptr %a, ptr %b, i64 %n) {
entry:
  %inA = getelementptr i32, ptr %a, i64 %id
  store i32 1, ptr %inA
  %inside = icmp ult i64 %id, %n
  br i1 %inside, label %body, label %end
body:
  %inB = getelementptr i32, ptr %b, i64 %id
  store i32 2, ptr %inB
  br label %end
end:
  ret void
}
