; RUN: lanewise-opt --passes=define-results %s | opt -S -passes=instcombine | FileCheck %s

; CHECK-LABEL: @least(
; CHECK-NEXT: ret i32 -2147483648
define i32 @least() {
  %cast = fptosi float 0x7FF8000000000000 to i32
  ret i32 %cast
}

; CHECK-LABEL: @low_bits(
; CHECK-NEXT: ret <2 x i8> <i8 44, i8 -5>
define <2 x i8> @low_bits() {
  %cast = fptoui <2 x half> <half 300.5, half -5.5> to <2 x i8>
  ret <2 x i8> %cast
}

; CHECK-LABEL: @saturated(
; CHECK-NEXT: ret <2 x i64> <i64 -1, i64 0>
define <2 x i64> @saturated() {
  %cast = fptoui <2 x double> <double 1.0e30, double -3.0> to <2 x i64>
  ret <2 x i64> %cast
}

; CHECK-LABEL: @shift(
; CHECK-NEXT: lshr i32 %x, 3
define i32 @shift(i32 %x) {
  %shifted = lshr i32 %x, 35
  ret i32 %shifted
}

; CHECK-LABEL: @leading_zeros(
; CHECK-NEXT: ret i32 32
define i32 @leading_zeros() {
  %zeros = call i32 @llvm.ctlz.i32(i32 0, i1 true)
  ret i32 %zeros
}

; CHECK-LABEL: @folded_by_front_end(
; CHECK-NEXT: store i8 0
define void @folded_by_front_end(ptr %out) {
  store i8 poison, ptr %out
  ret void
}
