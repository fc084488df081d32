; RUN: lanewise-opt --passes=unroll-loops %s | FileCheck %s

; Once unrolled, the array can become registers.
; CHECK-LABEL: @private_array(
; CHECK-COUNT-4: store i32
; CHECK-NOT: br i1
; CHECK: ret
define i32 @private_array() {
entry:
  %array = alloca [4 x i32]
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %at = getelementptr inbounds i32, ptr %array, i32 %i
  store i32 %i, ptr %at
  %next = add nuw nsw i32 %i, 1
  %again = icmp ult i32 %next, 4
  br i1 %again, label %body, label %done
done:
  %first = load i32, ptr %array
  ret i32 %first
}

; CHECK-LABEL: @long_loop(
; CHECK: store i32
; CHECK-NOT: store i32
; CHECK: br i1
define void @long_loop(ptr addrspace(1) %out) {
entry:
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %at = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %i
  store i32 %i, ptr addrspace(1) %at
  %next = add nuw nsw i32 %i, 1
  %again = icmp ult i32 %next, 100000
  br i1 %again, label %body, label %done
done:
  ret void
}
