; The SPIR-V back end merges two integer casts and loses the result's type. Avoided by
; separateCasts in spirv/compile_spirv.cpp.
; RUN: llc -O0 -mtriple=spirv64 -filetype=obj %s -o %t.spv
; RUN: not spirv-val %t.spv
define spir_kernel void @f(ptr addrspace(1) %p, i64 %x) {
  %narrow = trunc i64 %x to i8
  %wide = zext i8 %narrow to i32
  %product = mul i32 %wide, 3
  store i32 %product, ptr addrspace(1) %p
  ret void
}
