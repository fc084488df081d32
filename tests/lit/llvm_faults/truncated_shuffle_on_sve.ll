; The AArch64 back end takes SVE's wide registers for NEON's tables. Avoided by arm/narrowed_values.cpp.
; RUN: not --crash llc -O1 -mtriple=aarch64 -mattr=+sve %s -o /dev/null 2>&1 | FileCheck %s
; RUN: lanewise-opt --passes=hide-narrowed-values %s | llc -O1 -mtriple=aarch64 -mattr=+sve -o /dev/null
; CHECK: Cannot select: {{.*}}v16i8 = bitcast
define <8 x i16> @f(ptr %from) vscale_range(4,4) {
  %records = load <56 x i32>, ptr %from
  %field = shufflevector <56 x i32> %records, <56 x i32> poison, <8 x i32> <i32 0, i32 7, i32 14, i32 21, i32 28, i32 35, i32 42, i32 49>
  %shorts = trunc <8 x i32> %field to <8 x i16>
  ret <8 x i16> %shorts
}
