// RUN: %{front-end} spir64 -DT=float | lanewise-opt --passes=lower-kernel --cpu=znver1 | FileCheck %s --check-prefixes=CHECK,SLOW
// RUN: %{front-end} spir64 -DT=short | lanewise-opt --passes=lower-kernel --cpu=haswell | FileCheck %s --implicit-check-not="call {{.*}}masked"
// RUN: %{front-end} spir64 -DT=float | lanewise-opt --passes=lower-kernel --cpu=znver2 | FileCheck %s --check-prefix=FAST

// The whole vector is read, unless it would cross into the next page.
// CHECK: and i64 %{{.*}}, 4095
// CHECK: icmp ugt i64 %{{.*}}, {{4064|4080}}
// SLOW: @llvm.x86.avx.maskload
// CHECK: load <8 x {{float|i16}}>
// FAST-NOT: 4095
// FAST: @llvm.x86.avx.maskload
kernel void k(global const T *in, global T *out, int n) {
  int id = get_global_id(0);
  if (id < n)
    out[id] = in[id];
}
