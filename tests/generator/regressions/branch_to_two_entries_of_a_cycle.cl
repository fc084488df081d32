// launch: {"size": [105, 7], "local": null, "offset": [0, 0], "arguments": [{"declaration": "int n1", "value": 8}, {"declaration": "int n2", "value": 8}, {"declaration": "global const uint *in3", "count": 4096}, {"declaration": "global const uint *in5", "count": 4096}, {"declaration": "global uint *out7", "count": 2940}, {"declaration": "global uint4 *out9", "count": 1470}, {"declaration": "global uint *result10", "count": 735}], "settings": {"LANEWISE_LANES": "1", "LANEWISE_EFFORT": "tuned", "LANEWISE_PLAN": "11"}}
// Tuned, the block before L19 branches to L17 and to L19, which are both entries of one cycle.
kernel void k(int n1,
              int n2,
              global const uint *restrict in3,
              global const uint *restrict in5,
              global uint *restrict out7,
              global uint4 *restrict out9,
              global uint *restrict result10) {
  const int x = (int)get_global_id(0);
  const int y = (int)get_global_id(1);
  const uint me = (uint)((y * (int)get_global_size(0)) + x);
  uint sum = 1;
  float v13 = (float)4;
  uint u14 = (uint)(n2 / 1);
  global const uint *p15 = ((out9[me * 2 + clamp((int)v13, 0, 1)].s2 & 1u) == 0u) ? &in5[(1561 - y)] : &in3[clamp(((me * 32u) + me), 0u, 1709u)];
  v13 = clamp((v13 + clamp((float)(short)((in5[n2] * (uint)n2) + (me ^ 7u)), (-2047.0f), 2047.0f)), (-2047.0f), 2047.0f);
  {
    int fuel16 = 5;
    if ((in5[((2 - 2) + 4095)] & 1u) != 0u) goto L19;
    L17: {
      if ((sum >= 774780535u) || ((y & 1) == 0)) {
        { result10[me] = sum; return; }
      }
    }
    if ((out7[me * 4 + clamp(((uint)(n1 * 15) + sum), 0u, 3u)] < 725349586u) && fuel16-- > 0) goto L19;
    L18: {
      if ((n2 & n1) > 8) {
        for (int i20 = 0; i20 < (int)((((uint)y * me) + (uint)x) & 7u); i20++) {
          sum = (sum + (((uint)n1 - sum) + add_sat((uint)16, u14)));
          out9[me * 2 + (p15[(2386 - (clamp((n2 - 2), 0, 5) - 5))] & 1u)].s1 = (out9[me * 2 + (p15[(2386 - (clamp((n2 - 2), 0, 5) - 5))] & 1u)].s1 + (uint)(int)(ushort)(out7[me * 4 + (n2 - 8)] + 65512u));
        }
        { result10[me] = sum; return; }
      }
    }
    if (((((uint)y * me) & 6u) != 0u) && fuel16-- > 0) goto L17;
    L19: {
      sum = ((sum * 33u) ^ (uint)(long)(((float)(char)(long)(float)(short)u14 * (float)(char)(long)v13) + (float)(uchar)0));
    }
    if ((u14 >= u14) && fuel16-- > 0) goto L18;
  }
  sum = sum * 31 + (uint)(int)v13;
  sum = sum * 31 + u14;
  result10[me] = sum;
}
