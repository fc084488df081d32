// RUN: clang --target=spir64 -cl-std=CL3.0 -O0 -c -emit-llvm %s -o %t.bc
// RUN: lanewise-opt --passes=link-builtins %t.bc | FileCheck %s --check-prefixes=CHECK,PORTABLE \
// RUN:   --implicit-check-not='target("' --implicit-check-not=tgamma --implicit-check-not=i128 \
// RUN:   --implicit-check-not=llvm.x86
// RUN: lanewise-opt --passes=link-builtins --builtins-cpu=x86-64-v4 %t.bc \
// RUN:   | FileCheck %s --check-prefix=AVX512
// RUN: lanewise-opt --passes=link-builtins --builtins-relaxed-math %t.bc \
// RUN:   | FileCheck %s --check-prefix=RELAXED

// CHECK-LABEL: define {{.*}}@_Z3logf
__attribute__((overloadable)) float log(float x) { return x; }

// CHECK-LABEL: define {{.*}}@maths
// CHECK: call {{.*}}@_Z3logf
// CHECK: call {{.*}}float @_ZN8lanewise3expIfEE
// RELAXED: call {{.*}}float @_ZN8lanewise11relaxed_expIfEE
float maths(float x) { return exp(log(x)); }

// Vector units have no 128-bit product.
ulong highHalf(ulong x, ulong y) { return mul_hi(x, y); }

// CHECK-LABEL: define {{.*}}@atomics
// CHECK: atomicrmw umax {{.*}} syncscope("workgroup") monotonic
// CHECK: atomicrmw add {{.*}} seq_cst
void atomics(local atomic_uint *counter, memory_order unknown) {
  atomic_fetch_max_explicit(counter, 1, memory_order_relaxed, memory_scope_work_group);
  atomic_fetch_add_explicit(counter, 1, unknown);
}

// CHECK-LABEL: define {{.*}}@images(ptr addrspace(1) {{.*}}, ptr addrspace(2)
// CHECK: alloca [2 x ptr]
// CHECK: inttoptr (i32 20 to ptr addrspace(2))
float4 images(image2d_t image, sampler_t given, int2 position) {
  event_t events[2];
  const sampler_t fixed = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
  return read_imagef(image, given, position) + read_imagef(image, fixed, position);
}

// PORTABLE-DAG: define internal {{.*}}@_ZN8lanewise3expIfEE
// PORTABLE-DAG: define internal {{.*}}@_ZN8lanewise9readImage
// PORTABLE-DAG: load i32, ptr addrspace(1) {{.*}} !invariant.load
// AVX512: define internal {{.*}}@__lanewise_machine_scale_float
// AVX512: call {{.*}}@llvm.x86.avx512.mask.scalef.ps.128
