; Both forms of metadata give the same attributes, and a bad size is refused by name.
; RUN: split-file %s %t
; RUN: lanewise-opt --passes=normalise-kernels,print-manifest --disable-output %t/function.ll | FileCheck %s
; RUN: lanewise-opt --passes=normalise-kernels,print-manifest --disable-output %t/list.ll | FileCheck %s
; CHECK: "name": "k",
; CHECK: "is_kernel": true,
; CHECK: "reqd_work_group_size": [{{[[:space:]]+}}32,{{[[:space:]]+}}2,{{[[:space:]]+}}4{{$}}
; CHECK: "work_group_size_hint": [{{[[:space:]]+}}8,{{[[:space:]]+}}1,{{[[:space:]]+}}1{{$}}
; CHECK: "vec_type_hint": "uint4"
; CHECK: "name": "helper",
; CHECK: "is_kernel": false,

; DEFINE: %{sizes} =
; DEFINE: %{refuse} = sed 's/i32 32, i32 2, i32 4/%{sizes}/' %t/function.ll \
; DEFINE:   | not lanewise-opt --passes=print-manifest 2>&1 | FileCheck %s --check-prefix=BAD
; BAD: kernel 'k': reqd_work_group_size [[WHY]]
; REDEFINE: %{sizes} = i32 65536, i32 1, i32 1
; RUN: %{refuse} -DWHY='has the size 65536'
; REDEFINE: %{sizes} = i32 0, i32 1, i32 1
; RUN: %{refuse} -DWHY='has the size 0'
; REDEFINE: %{sizes} = i32 1, i32 1
; RUN: %{refuse} -DWHY='has 2 sizes'
; REDEFINE: %{sizes} = ptr @helper, i32 1, i32 1
; RUN: %{refuse} -DWHY='has a size that is not an integer constant'

;--- function.ll
define void @helper() {
  ret void
}
define spir_kernel void @k() !reqd_work_group_size !0 !work_group_size_hint !1 !vec_type_hint !2 {
  ret void
}
!0 = !{i32 32, i32 2, i32 4}
!1 = !{i32 8, i32 1, i32 1}
!2 = !{<4 x i32> poison, i32 0}

;--- list.ll
define void @helper() {
  ret void
}
define void @k() {
  ret void
}
!opencl.kernels = !{!0}
!0 = !{ptr @k, !1, !2, !3}
!1 = !{!"reqd_work_group_size", i32 32, i32 2, i32 4}
!2 = !{!"work_group_size_hint", i32 8, i32 1, i32 1}
!3 = !{!"vec_type_hint", <4 x i32> poison, i32 0}
