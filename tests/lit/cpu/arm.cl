// DEFINE: %{list} = lanewise compile %s --target cpu --emit asm -o - -cl-std=CL3.0
// RUN: env LANEWISE_CPU=neoverse-n1 %{list} | FileCheck %s --check-prefixes=CHECK,NEON
// RUN: env LANEWISE_CPU=neoverse-v2 %{list} | FileCheck %s --check-prefixes=CHECK,SVE128
// RUN: env LANEWISE_CPU=neoverse-v1 %{list} | FileCheck %s --check-prefixes=CHECK,WIDE
// RUN: env LANEWISE_CPU=cortex-a53 %{list} | FileCheck %s --check-prefix=OLDEST \
// RUN:   --implicit-check-not=sdot --implicit-check-not=ldadd --implicit-check-not={{fmul.*8h}}

// CHECK-LABEL: {{^}}fused:
// NEON: fmla v{{[0-9]+}}.4s
// WIDE: {{fmla|fmad}} z{{[0-9]+}}.s
kernel void fused(global const float *x, global float *y, float a) {
  size_t i = get_global_id(0);
  y[i] = a * x[i] + y[i];
}

// CHECK-LABEL: {{^}}interleaved:
// NEON: ld3 {
// SVE128: ld3 {
kernel void interleaved(global const float *rgb, global float *grey) {
  size_t i = get_global_id(0);
  grey[i] = fabs(rgb[3 * i]) * rgb[3 * i + 1] - rgb[3 * i + 2];
}

constant uchar kDigits[16] = {48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 97, 98, 99, 100, 101, 102};

// CHECK-LABEL: {{^}}table:
// NEON: tbl v
kernel void table(global uchar *v) { v[get_global_id(0)] = kDigits[v[get_global_id(0)] & 15]; }

// CHECK-LABEL: {{^}}halves:
// NEON: fmul v{{[0-9]+}}.8h
kernel void halves(global half *v) { v[get_global_id(0)] *= v[get_global_id(0)]; }

// CHECK-LABEL: {{^}}bytes:
// NEON: sdot v
kernel void bytes(global const char4 *a, global const char4 *b, global int *out) {
  size_t i = get_global_id(0);
  out[i] = dot(a[i], b[i]);
}

// CHECK-LABEL: {{^}}masked:
// SVE128: st1w { z{{[0-9]+}}.s }, p
// WIDE: st1w { z{{[0-9]+}}.s }, p
kernel void masked(global const int *in, global int *out) {
  size_t i = get_global_id(0);
  if (in[i] > 0)
    out[i] = in[i];
}

// CHECK-LABEL: {{^}}gathered:
// WIDE: ld1w { z{{[0-9]+}}.{{[sd]}} }, p{{[0-9]}}/z, [x{{[0-9]+}}, z
kernel void gathered(global const int *index, global const float *in, global float *out) {
  size_t i = get_global_id(0);
  float x = in[index[i]];
  out[i] = exp(x) * sin(x);
}

// Programs count on an update to publish the stores before it, as it does on x86.
// CHECK-LABEL: {{^}}published:
// CHECK: ldaddal
// OLDEST-LABEL: {{^}}published:
// OLDEST: ldaxr
// OLDEST: stlxr
kernel void published(global int *data, global int *count) {
  data[get_global_id(0)] = 1;
  data[0] = atomic_inc(count + get_group_id(0));
}

// CHECK-LABEL: {{^}}ordered:
// CHECK: dmb ish
// CHECK: stlr
kernel void ordered(global int *data, global atomic_int *flag) {
  data[get_global_id(0)] = 1;
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
  atomic_store_explicit(flag, 1, memory_order_release, memory_scope_device);
}

// A group has one thread.
// CHECK-LABEL: {{^}}within_group:
// CHECK-NOT: dmb
kernel void within_group(global int *data) {
  data[get_global_id(0)] = 1;
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_work_group);
  data[get_global_id(0) + 4096] = 2;
}
