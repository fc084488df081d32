// RUN: %{front-end} spir64 | lanewise-opt --passes=lower-kernel --local-size=16 \
// RUN:   | FileCheck %s --implicit-check-not=llvm.masked.gather --implicit-check-not=llvm.masked.scatter

// CHECK: call void @llvm.masked.store.v16i32.p3
kernel void k(global int *out, local int *scores) {
  int x = get_local_id(0);
  for (int m = 0; m < 32; m++) {
    int y = m - x;
    if (y >= 0 && y < 16)
      scores[(y + 1) * 17 + x + 1] = max(scores[y * 17 + x], scores[y * 17 + x + 1]) + m;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[x] = scores[16 * 17 + 16];
}
