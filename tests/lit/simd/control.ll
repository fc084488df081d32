; RUN: lanewise-opt --passes=vectorise %s | FileCheck %s

; CHECK-LABEL: @uniform_branch.simd(
; CHECK-NOT: masked
; CHECK: br i1
; CHECK-NOT: masked
; CHECK: store <4 x i32>
define void @uniform_branch(i64 %aligned_id, i1 %wanted, ptr %out) {
entry:
  br i1 %wanted, label %write, label %done
write:
  %to = getelementptr inbounds i32, ptr %out, i64 %aligned_id
  store i32 7, ptr %to
  br label %done
done:
  ret void
}

; CHECK-LABEL: @divergent_branch.simd(
; CHECK: icmp sgt <4 x i32>
; CHECK: call void @llvm.masked.store.v4i32
define void @divergent_branch(i64 %aligned_id, ptr %data) {
entry:
  %at = getelementptr inbounds i32, ptr %data, i64 %aligned_id
  %value = load i32, ptr %at
  %positive = icmp sgt i32 %value, 0
  br i1 %positive, label %write, label %done
write:
  store i32 0, ptr %at
  br label %done
done:
  ret void
}

; With no lane on, the pointer may be null, so the load stays behind a branch.
; CHECK-LABEL: @uniform_load_under_mask.simd(
; CHECK: icmp sgt <4 x i32>
; CHECK-NOT: load i16
; CHECK: br i1
; CHECK: load i16
define void @uniform_load_under_mask(i64 %aligned_id, ptr %data, ptr %optional) {
entry:
  %at = getelementptr inbounds i32, ptr %data, i64 %aligned_id
  %value = load i32, ptr %at
  %positive = icmp sgt i32 %value, 0
  br i1 %positive, label %write, label %done
write:
  %short = load i16, ptr %optional
  %wide = zext i16 %short to i32
  store i32 %wide, ptr %at
  br label %done
done:
  ret void
}

; The counter stays scalar, and each lane keeps the value that it had when the lane left.
; CHECK-LABEL: @divergent_loop.simd(
; CHECK-DAG: phi <4 x i1>
; CHECK-DAG: phi i32
; CHECK: add i32 {{.*}}, 3
; CHECK: select <4 x i1>
; CHECK: store <4 x i32>
define void @divergent_loop(i64 %aligned_id, ptr %data) {
entry:
  %at = getelementptr inbounds i32, ptr %data, i64 %aligned_id
  %limit = load i32, ptr %at
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %next = add i32 %i, 3
  %again = icmp slt i32 %next, %limit
  br i1 %again, label %body, label %done
done:
  store i32 %next, ptr %at
  ret void
}
