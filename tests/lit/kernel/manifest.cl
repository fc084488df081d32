// RUN: %{front-end} spir64 | lanewise-opt --passes=print-manifest --disable-output \
// RUN:   | tr -d '"\n' | tr -s ' ' | sed 's/{ name:/\n&/g' | FileCheck %s

typedef float4 Colour;
typedef struct {
  char tag;
  double weight;
} Sample;

global int *pick(global int *left, global int *right, int which) { return which ? left : right; }

// CHECK-LABEL: name: arguments,
// CHECK-NEXT: name: c, {{.*}} kind: value, {{.*}} offset: 0, size: 1, alignment: 1,
// CHECK-NEXT: name: v, {{.*}} kind: value, {{.*}} offset: 16, size: 16, alignment: 16,
// CHECK-NEXT: name: s, type_name: Sample, {{.*}} kind: struct, {{.*}} offset: 32, size: 16, alignment: 8,
// CHECK-NEXT: name: p, type_name: Colour*, base_type_name: float4*, kind: pointer, address_space: global,
// CHECK-SAME: is_const: true, is_restrict: true, {{.*}} resource_id: 0, is_read: true, is_written: false
// CHECK-NEXT: name: tile, {{.*}} kind: local_pointer, {{.*}} resource_id: null,
// CHECK-NEXT: name: in, {{.*}} image_shape: 2d, access: read_only, {{.*}} resource_id: 0, is_read: true, is_written: false
// CHECK-NEXT: name: out, {{.*}} image_shape: 1d_array, access: write_only, {{.*}} resource_id: 0, is_read: false, is_written: true
// CHECK-NEXT: name: sampler, {{.*}} kind: sampler,
// CHECK-SAME: argument_block_bytes: 88, {{.*}} writes_images: true
kernel void arguments(char c, float3 v, Sample s, global const Colour *restrict p, local int *tile,
                      read_only image2d_t in, write_only image1d_array_t out, sampler_t sampler) {
  write_imagef(out, (int2)0, read_imagef(in, sampler, (int2)0) + *p);
}

// CHECK-LABEL: name: traced_through_calls,
// CHECK-NEXT: name: a, {{.*}} is_read: false, is_written: true
// CHECK-NEXT: name: b, {{.*}} is_read: false, is_written: true
// CHECK-NEXT: name: c, {{.*}} resource_id: 2, is_read: true, is_written: false
// CHECK-SAME: implicit_arguments: [ { value: global_id, {{[^{]*}} } ],
// CHECK-SAME: observes_groups: false, {{.*}} uses_default_resource: false, writes_memory: true
kernel void traced_through_calls(global int *a, global int *b, global int *c) {
  *pick(a, b, get_global_id(0)) = vload2(0, c).y;
}

// CHECK-LABEL: name: untraced,
// CHECK-NEXT: name: addresses, {{.*}} is_written: true
// CHECK-SAME: uses_default_resource: true
kernel void untraced(global ulong *addresses) { *(global int *)addresses[0] = 1; }

// CHECK-LABEL: name: copies,
// CHECK-NEXT: name: in, {{.*}} is_read: true, is_written: false
// CHECK-SAME: value: local_id,
// CHECK-SAME: local_bytes: 40, {{.*}} observes_groups: true, uses_sub_groups: false, {{.*}} writes_memory: false
kernel void copies(global int *in) {
  local int tile[10];
  async_work_group_copy(tile, in, 10, 0);
}

constant short table[3] = {1, 2, 3};

// CHECK-LABEL: name: sizes,
// CHECK-NEXT: private_bytes: 400, constant_bytes: 6, {{.*}} observes_groups: true, uses_sub_groups: true
kernel void sizes(global int *out) {
  int own[100];
  own[out[0]] = table[out[1]];
  out[2] = own[get_sub_group_id()];
}
