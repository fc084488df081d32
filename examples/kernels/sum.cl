// The sum of each work-group's values. The local size must be a power of two.
kernel void sum(global const int *in, global int *out, local int *tile) {
  int id = get_local_id(0);
  tile[id] = in[get_global_id(0)];
  for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < step)
      tile[id] += tile[id + step];
  }
  if (id == 0)
    out[get_group_id(0)] = tile[0];
}
