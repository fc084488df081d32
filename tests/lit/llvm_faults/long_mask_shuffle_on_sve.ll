; The AArch64 back end cannot legalise this shuffle for wide SVE. Avoided by arm/mask_shuffles.cpp.
; RUN: not --crash llc -mtriple=aarch64 -mattr=+sve %s -o /dev/null 2>&1 | FileCheck %s
; RUN: lanewise-opt --passes=shuffle-masks-as-bytes %s | llc -mtriple=aarch64 -mattr=+sve -o /dev/null
; CHECK: Do not know how to promote
define <64 x i1> @f(<64 x i1> %mask) vscale_range(4,4) {
  %spread = shufflevector <64 x i1> %mask, <64 x i1> zeroinitializer, <64 x i32> <i32 0, i32 64, i32 64, i32 64, i32 64, i32 64, i32 64, i32 64, i32 1, i32 64, i32 64, i32 64, i32 64, i32 64, i32 64, i32 64, i32 2, i32 64, i32 64, i32 64, i32 64, i32 64, i32 64, i32 64, i32 3, i32 64, i32 64, i32 64, i32 64, i32 64, i32 64, i32 64, i32 4, i32 64, i32 64, i32 64, i32 64, i32 64, i32 64, i32 64, i32 5, i32 64, i32 64, i32 64, i32 64, i32 64, i32 64, i32 64, i32 6, i32 64, i32 64, i32 64, i32 64, i32 64, i32 64, i32 64, i32 7, i32 64, i32 64, i32 64, i32 64, i32 64, i32 64, i32 64>
  ret <64 x i1> %spread
}
