// The source of format-1.bin, built with -cl-std=CL3.0. Users keep such files, so they must run in
// every release: add one for each new format version, and never replace one.
typedef struct {
  char step;
  float scale;
} Setup;

global int launches = 100;
constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

__attribute__((reqd_work_group_size(8, 1, 1))) kernel void
k(global int *out, local int *tile, Setup setup, read_only image2d_t image) {
  int id = get_local_id(0);
  tile[id] = read_imagei(image, nearest, (int2)(id, 0)).x * setup.step;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[id] = work_group_scan_inclusive_add(tile[7 - id]) + convert_int_rte(exp2(setup.scale));
  if (id == 0)
    printf("%s %d\n", "launch", atomic_inc(&launches));
}
