; RUN: lanewise-opt --passes=unlock-local-atomics %s | FileCheck %s

; CHECK-LABEL: @count(
; CHECK: load i32, ptr addrspace(3) %local
; CHECK: store i32 {{.*}} ptr addrspace(3) %local
; CHECK: atomicrmw add ptr addrspace(1) %global
; CHECK: atomicrmw add ptr addrspace(4) %generic
define void @count(ptr addrspace(3) %local, ptr addrspace(1) %global, ptr addrspace(4) %generic) {
  %a = atomicrmw add ptr addrspace(3) %local, i32 1 monotonic
  %b = atomicrmw add ptr addrspace(1) %global, i32 %a monotonic
  %c = atomicrmw add ptr addrspace(4) %generic, i32 %b monotonic
  ret void
}
