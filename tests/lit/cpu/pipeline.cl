// What the whole CPU pipeline makes of common shapes of kernel.
// RUN: env LANEWISE_CPU=x86-64 LANEWISE_LANES=8 lanewise explain %s -cl-std=CL3.0 \
// RUN:   | grep -v '| *//' | FileCheck %s

// CHECK-LABEL: void private_array(
// CHECK: sum += history[
// CHECK-NEXT: ^ vector load
kernel void private_array(global int *data, int n) {
  int history[64];
  for (int i = 0; i < n; i++)
    history[i] = data[get_global_id(0)] * i;
  int sum = 0;
  for (int i = 0; i < n; i++)
    sum += history[n - 1 - i] * i;
  data[get_global_id(0)] = sum;
}

// An index is computed again after a barrier, and so stays unit-stride. A loaded value is kept.
// CHECK-LABEL: void across_barrier(
// CHECK: ^ barrier: 1 value of
// CHECK: data[index] =
// CHECK-NOT: scatter
// CHECK: ^ vector store
kernel __attribute__((reqd_work_group_size(64, 1, 1))) void across_barrier(global int *data) {
  local int tile[64];
  int index = get_global_id(0) + 5;
  int own = tile[get_local_id(0)] = data[index];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[index] = own + tile[63 - get_local_id(0)];
}

// CHECK-LABEL: void clamped(
// CHECK: ^ vector load wherever a test finds the lanes adjacent
kernel void clamped(global const float *in, global float *out, int width) {
  int x = get_global_id(0);
  out[x] = in[clamp(x - 1, 0, width - 1)];
}

// CHECK-LABEL: void short_vectors(
// CHECK-NOT: {{gather|scatter}}
kernel void short_vectors(global float4 *data) {
  float4 value = data[get_global_id(0)];
  data[get_global_id(0)] = value.wzyx * value.x;
}

// Lanes in lockstep would never let go of the lock.
// CHECK-LABEL: void spin_lock(
// CHECK-NEXT: ^ one work-item at a time from here: {{.+}}
kernel void spin_lock(volatile global int *lock, volatile global int *count) {
  while (atomic_xchg(lock, 1) != 0)
    ;
  *count += 1;
  atomic_xchg(lock, 0);
}

// A loop that counts its iterations waits for nobody, whatever its atomics return.
// CHECK-LABEL: void bounded_append(
// CHECK-NOT: one work-item at a time
// CHECK: done_appending
kernel void bounded_append(volatile global int *length, global int *list, int room, int n) {
  for (int i = 0; i < n; i++) {
    int place = atomic_inc(length);
    if (place < room)
      list[place] = get_global_id(0);
    else
      atomic_dec(length);
  }
} // done_appending
