// launch: {"size": [72, 8], "local": [8, 8], "offset": [5, 1], "arguments": [{"declaration": "global uint *out7", "count": 2880}, {"declaration": "global ulong *out10", "count": 2304}, {"declaration": "global uint *result11", "count": 576}], "settings": {"LANEWISE_LANES": "8", "LANEWISE_EFFORT": "quick", "LANEWISE_PLAN": "1", "LANEWISE_CPU": "haswell"}}
// Half of the first masked load is known to be off, and lies before the buffer.
kernel void k(global uint *out7,
              global ulong *out10,
              global uint *result11) {
  const ulong group0 = get_group_id(0);
  const int lx = (int)get_local_id(0);
  const int group1 = (int)get_group_id(1);
  const uint x = (uint)(get_global_id(0) - get_global_offset(0));
  const int y = (int)(get_global_id(1) - get_global_offset(1));
  const int me = (int)((uint)(y * (int)get_global_size(0)) + x);
  uint sum = 1;
  local float tile[64];
  { const int e = (int)get_local_linear_id(); tile[e] = 1.0f; }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  {
    int fuel18 = 6;
    if (1) goto L21;
    L19: {
    }
    if ((1) && fuel18-- > 0) goto L19;
    L20: {
    }
    if (((uint)(uchar)((uint)1 + 249u) != 154u) && fuel18-- > 0) goto L19;
    L21: {
    }
    if ((((int)(((lx + (-3)) >= 0 && (lx + (-3)) < 4) ? (float)(short)out10[me * 4 + (lx + (-3))] : 1.0f) & 1) == 0) && fuel18-- > 0) goto L19;
  }
  result11[me] = sum;
}
