// RUN: %{front-end} spir64 | lanewise-opt --passes=lower-kernel --tuned --plan=1 | FileCheck %s

// A work-item that runs alone has its own loop on vectors.
// CHECK: fmul <{{[0-9]+}} x float>
kernel void k(global const float *in, global float *out, int count) {
  int first = get_global_id(0) * count;
  for (int i = first; i < first + count; i++)
    out[i] = 3 * in[i];
}
