// RUN: %{front-end} spir64 | lanewise-opt --passes=lower-kernel --tuned --local-size=64 --print-step=regions | FileCheck %s --implicit-check-not="store i1 "

// A flag that is the same for the group crosses a barrier as a byte, which takes one store for all
// lanes.
// CHECK: store i8
kernel void k(global int *values) {
  for (int round = 0; round < 2; round++) {
    values[get_global_id(0)] *= 3;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (round == 1)
      break;
    values[get_global_id(0) ^ 1] += 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
}
