// RUN: %{front-end} spir64 | lanewise-opt --passes=lower-kernel --local-size=64 --print-step=regions \
// RUN:   | FileCheck %s --implicit-check-not="i64 2048"

// Records that are written as often as read stay whole, though their lanes have a stride.
// CHECK: load float, ptr addrspace(3)
kernel void k(global float2 *data, int points) {
  local float2 tile[512];
  int x = get_local_id(0);
  tile[x] = data[x];
  for (int span = 1; span < points; span <<= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    int first = 2 * x - (x & (span - 1));
    float2 even = tile[first], odd = tile[first + span];
    tile[first] = even + odd;
    tile[first + span] = even - odd;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  data[x] = tile[x];
}
