// launch: {"size": [2, 1, 2], "local": [20, 1, 3], "offset": [0, 0, 0], "arguments": [{"declaration": "global uint *result8", "count": 4}, {"declaration": "int n13", "value": 6}, {"declaration": "global short *all15", "count": 6}], "settings": {"LANEWISE_LANES": "4", "LANEWISE_EFFORT": "tuned", "LANEWISE_PLAN": "2"}}
kernel void k(global uint *restrict result8,
              int n13,
              global short *restrict all15) {
  const int group0 = (int)get_group_id(0);
  const uint group2 = (uint)get_group_id(2);
  const uint x = (uint)(get_group_id(0) * get_enqueued_local_size(0) + get_local_id(0));
  const int y = (int)get_global_id(1);
  const int z = (int)get_global_id(2);
  const uint me = ((uint)(z * ((int)get_global_size(0) * (int)get_global_size(1))) + ((uint)(y * (int)get_global_size(0)) + x));
  uint sum = 1;
  uint v11 = 1u;
  local float tile[62];
  { for (int e = (int)get_local_linear_id(); e < 62; e += (int)(get_local_size(0) * get_local_size(1) * get_local_size(2))) tile[e] = clamp((float)(short)1u, (-2047.0f), 2047.0f); }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  for (uint i14 = me; i14 < n13; i14 += (((int)get_global_size(0) * (int)get_global_size(1)) * (int)get_global_size(2))) {
    v11 = (uint)max((int)all15[i14], 3);
    all15[i14] = (short)1.0f;
  }
  sum = sum * 31 + v11;
  result8[me] = sum;
}
