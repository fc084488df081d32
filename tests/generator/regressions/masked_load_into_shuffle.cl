// launch: {"size": [174], "local": null, "offset": [0], "arguments": [{"declaration": "global const ulong *in3", "count": 4096}, {"declaration": "int n13", "value": 327}, {"declaration": "global uint *all15", "count": 327}], "settings": {"LANEWISE_LANES": "2", "LANEWISE_EFFORT": "tuned", "LANEWISE_PLAN": "13"}}
// The load of in3 and the shuffle that truncates it have the same mask. Folded, they read past in3.
kernel void k(global const ulong *in3,
              int n13,
              global uint *all15) {
  const int x = (int)get_global_id(0);
  const uint me = (uint)x;
  for (uint i14 = me; i14 < n13; i14 += (int)get_global_size(0)) {
    uint sum = 1;
    if ((me < 157u) || ((uint)x < sum)) {
      break;
    }
    all15[i14] = (all15[i14] + (uint)(((i14 + 4087u) >= 0 && (i14 + 4087u) < 4096) ? in3[(i14 + 4087u)] : (ulong)(-748385688)));
  }
}
