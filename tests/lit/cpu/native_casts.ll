; RUN: lanewise-opt --passes=define-results %s | opt -passes=instcombine \
; RUN:   | lanewise-opt --passes=native-casts | llc -mtriple=x86_64 -mcpu=haswell \
; RUN:   | FileCheck %s --implicit-check-not=cmp --implicit-check-not=blend

; A cast with a result for every value costs no more than the instruction.
; CHECK-LABEL: to_int:
; CHECK: vcvttps2dq
define <8 x i32> @to_int(<8 x float> %x) {
  %cast = fptosi <8 x float> %x to <8 x i32>
  ret <8 x i32> %cast
}

; CHECK-LABEL: to_uchar:
; CHECK: vcvttps2dq
; CHECK-NOT: vpack
define <8 x i8> @to_uchar(<8 x float> %x) {
  %cast = fptoui <8 x float> %x to <8 x i8>
  ret <8 x i8> %cast
}

; CHECK-LABEL: to_long_plus_one:
; CHECK: vcvttsd2si
define i64 @to_long_plus_one(double %x) {
  %cast = fptosi double %x to i64
  %next = add i64 %cast, 1
  ret i64 %next
}
