// RUN: %{front-end} spir64 | lanewise-opt --passes=lower-kernel --tuned --local-size=16,16 | FileCheck %s --implicit-check-not=gather

// A column of the tile is sixteen short loads for all rows at once.
// CHECK-COUNT-16: load <8 x float>
kernel void k(global const float *in, global float *out) {
  local float tile[16][17];
  int x = get_local_id(0), y = get_local_id(1);
  tile[y][x] = in[y * 64 + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[y * 64 + x] = tile[x][y];
}
