; RUN: lanewise-opt --passes=native-masked-loads %s | FileCheck %s

; CHECK-LABEL: @two_registers(
; CHECK-COUNT-2: call <8 x float> @llvm.x86.avx.maskload.ps.256
; CHECK: select <16 x i1> %mask, {{.*}} %otherwise
define <16 x i32> @two_registers(ptr %in, <16 x i1> %mask, <16 x i32> %otherwise) {
  %loaded = call <16 x i32> @llvm.masked.load.v16i32.p0(ptr %in, <16 x i1> %mask, <16 x i32> %otherwise)
  ret <16 x i32> %loaded
}

; AVX has no such load of bytes.
; CHECK-LABEL: @bytes(
; CHECK-NEXT: @llvm.masked.load
define <8 x i8> @bytes(ptr %in, <8 x i1> %mask) {
  %loaded = call <8 x i8> @llvm.masked.load.v8i8.p0(ptr %in, <8 x i1> %mask, <8 x i8> poison)
  ret <8 x i8> %loaded
}
