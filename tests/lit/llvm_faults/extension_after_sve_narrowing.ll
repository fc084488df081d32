; The AArch64 back end folds a zero extension on NEON into SVE's narrowing before it, and cannot select the result.
; The workaround is in src/compiler/arm/narrowed_values.cpp.
; RUN: not --crash llc -mtriple=aarch64 -mattr=+sve %s -o /dev/null 2>&1 | FileCheck %s
; RUN: lanewise-opt --passes=hide-narrowed-values %s | llc -mtriple=aarch64 -mattr=+sve -o /dev/null
; CHECK: Cannot select: {{.*}}NVCAST

define <8 x i16> @gathered(ptr %from) vscale_range(4,4) {
  %places = load <8 x ptr>, ptr %from
  %bytes = call <8 x i8> @llvm.masked.gather(<8 x ptr> align 1 %places, <8 x i1> splat (i1 true), <8 x i8> poison)
  store <8 x i8> %bytes, ptr %from
  %wide = zext <8 x i8> %bytes to <8 x i16>
  ret <8 x i16> %wide
}

define <4 x float> @truncated(ptr %from) vscale_range(2,2) {
  %longs = load <4 x i64>, ptr %from
  %squares = mul <4 x i64> %longs, %longs
  %shorts = trunc <4 x i64> %squares to <4 x i16>
  %floats = uitofp <4 x i16> %shorts to <4 x float>
  ret <4 x float> %floats
}

define <4 x float> @compared(ptr %from) vscale_range(2,2) {
  %doubles = load <4 x double>, ptr %from
  %negative = fcmp olt <4 x double> %doubles, zeroinitializer
  %floats = uitofp <4 x i1> %negative to <4 x float>
  ret <4 x float> %floats
}
