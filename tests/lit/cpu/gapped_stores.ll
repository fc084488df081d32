; RUN: lanewise-opt --passes=split-gapped-stores %s | FileCheck %s

; CHECK-LABEL: @runs(
; CHECK: store <2 x float>
; CHECK: [[LAST:%.*]] = getelementptr float, ptr %out, i64 3
; CHECK: store float %{{.*}}, ptr [[LAST]]
; CHECK-NEXT: @llvm.masked.store{{.*}} %mask)
define void @runs(<4 x float> %values, ptr %out, <4 x i1> %mask) {
  call void @llvm.masked.store.v4f32.p0(<4 x float> %values, ptr %out, <4 x i1> <i1 1, i1 1, i1 0, i1 1>)
  call void @llvm.masked.store.v4f32.p0(<4 x float> %values, ptr %out, <4 x i1> %mask)
  ret void
}
