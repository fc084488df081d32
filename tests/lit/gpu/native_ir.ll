; IR without a triple has the target's address spaces, and may use its intrinsics and our built-ins.
; RUN: lanewise compile %s --target gfx900 --emit llvm -o - | FileCheck %s --implicit-check-not=_Z
; RUN: lanewise compile %s --target tahiti -o %t.o
; RUN: lanewise inspect %t.o | FileCheck %s --check-prefix=MANIFEST

; CHECK: target triple = "amdgcn-amd-amdhsa"
; CHECK: llvm.amdgcn.workgroup.id.x
; CHECK: atomicrmw add ptr addrspace(1) {{.*}} syncscope("agent")

; MANIFEST: at 36 8 bytes {{.*}} out: pointer to global
; MANIFEST: at 44 8 bytes {{.*}} table: pointer to constant
; MANIFEST: at 60 global_offset, in 8-byte integers
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(4) %table, i32 %n) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %value = load i32, ptr addrspace(4) %table
  %least = call i32 @_Z3minii(i32 %lane, i32 %value)
  %place = getelementptr i32, ptr addrspace(1) %out, i64 %id
  %old = call i32 @_Z10atomic_addPU3AS1Vii(ptr addrspace(1) %place, i32 %least)
  ret void
}

declare i64 @_Z13get_global_idj(i32)
declare i32 @_Z3minii(i32, i32)
declare i32 @_Z10atomic_addPU3AS1Vii(ptr addrspace(1), i32)
