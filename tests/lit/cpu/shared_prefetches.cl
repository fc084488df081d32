// RUN: %{front-end} spir64 | lanewise-opt --passes=lower-kernel --cpu=haswell --tuned --huge --plan=3 --global-size=65536 | FileCheck %s

// The two vectors of this tile fill one line.
// CHECK: call void @llvm.prefetch
// CHECK-NOT: call void @llvm.prefetch
// CHECK-COUNT-2: store <8 x float>
kernel void k(global float *values) { values[get_global_id(0)] *= 2; }
