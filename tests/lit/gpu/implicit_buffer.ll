; RUN: lanewise-opt --passes=gpu-implicit-buffer %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; Each value is loaded once.
; CHECK-LABEL: define internal i64 @leaf(ptr %implicit_arguments, ptr %local_ids)
; CHECK-COUNT-2: load i64
; CHECK-NOT: {{load|call}}
; CHECK: ret
define internal i64 @leaf() {
  %a = call i64 @lanewise.local_id.y()
  %b = call i64 @lanewise.group_id.x()
  %c = call i64 @lanewise.group_id.x()
  %ab = add i64 %a, %b
  %abc = add i64 %ab, %c
  ret i64 %abc
}

; CHECK-LABEL: define internal i64 @middle(
; CHECK-NEXT: call i64 @leaf(ptr %implicit_arguments, ptr %local_ids)
define internal i64 @middle() {
  %sum = call i64 @leaf()
  ret i64 %sum
}

; CHECK-LABEL: define internal void @needs_nothing()
define internal void @needs_nothing() {
  ret void
}

; CHECK-LABEL: define ptx_kernel void @fills()
; CHECK: call i64 @lanewise.local_id.y()
; CHECK: call i64 @lanewise.group_id.x()
; CHECK: call i64 @middle(ptr %implicit_arguments, ptr %local_ids)
define ptx_kernel void @fills() {
  %sum = call i64 @middle()
  ret void
}

; CHECK-LABEL: define ptx_kernel void @has_no_buffer()
; CHECK-NEXT: call void @needs_nothing()
define ptx_kernel void @has_no_buffer() {
  call void @needs_nothing()
  ret void
}

declare i64 @lanewise.local_id.y()
declare i64 @lanewise.group_id.x()
