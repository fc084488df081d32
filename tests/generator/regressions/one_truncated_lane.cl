// launch: {"size": [128, 4], "local": [16, 4], "offset": [0, 0], "arguments": [{"declaration": "global Record *out9", "count": 512}, {"declaration": "global uint *result10", "count": 512}], "settings": {"LANEWISE_LANES": "2", "LANEWISE_EFFORT": "tuned", "LANEWISE_PLAN": "30"}}
// Each store of a tag is one lane of a truncated vector, and must leave the bytes after it alone.
typedef struct { uchar tag; char sign; short level; uint key; float mass; } Record;

kernel void k(global Record *out9,
              global uint *result10) {
  const int group1 = (int)get_group_id(1);
  const int x = (int)get_global_id(0);
  const int y = (int)get_global_id(1);
  const int me = ((y * (int)get_global_size(0)) + x);
  uint sum = 1;
  out9[me].tag = (uchar)(long)(out9[me].mass - 1.0f);
  result10[me] = sum;
}
