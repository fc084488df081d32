// A work-item's own loop gets vectors of a fixed length, which is all that the later passes take.
// RUN: env LANEWISE_CPU=neoverse-v1 lanewise compile %s --target cpu --emit llvm -o - \
// RUN:   | FileCheck %s --implicit-check-not="<vscale"
// CHECK: load <{{[0-9]+}} x i32>
kernel void k(global int *v, int n) {
  global int *row = v + get_global_id(0) * n;
  for (int i = 0; i < n; ++i)
    row[i] *= 3;
}
