// The first phase of a radix sort: each work-group orders its keys by one digit, with a stable
// split for each bit. A work-item holds four keys.
#define ITEMS 128

uint exclusive_sum(uint value, __local uint *sums)
{
    int lid = get_local_id(0);
    sums[lid] = 0;
    lid += ITEMS;
    sums[lid] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int offset = 1; offset < ITEMS; offset *= 2) {
        uint earlier = sums[lid - offset];
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[lid] += earlier;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return sums[lid] - value;
}

__kernel void sort_blocks(__global const uint4 *keys, __global uint4 *sorted, int first_bit, int bits)
{
    __local uint sums[2 * ITEMS];
    __local uint moved[4 * ITEMS];
    uint lid = get_local_id(0);
    uint4 key = keys[get_global_id(0)];

    for (int bit = first_bit; bit < first_bit + bits; bit++) {
        uint4 clear = (~key >> bit) & 1;
        uint4 before = (uint4)(0, clear.x, clear.x + clear.y, clear.x + clear.y + clear.z);
        before += exclusive_sum(before.w + clear.w, sums);
        uint clear_count = sums[2 * ITEMS - 1];
        uint4 place = 4 * lid + (uint4)(0, 1, 2, 3);
        place = select(clear_count + place - before, before, clear != 0);

        moved[place.x] = key.x;
        moved[place.y] = key.y;
        moved[place.z] = key.z;
        moved[place.w] = key.w;
        barrier(CLK_LOCAL_MEM_FENCE);
        key = vload4(lid, moved);
    }
    sorted[get_global_id(0)] = key;
}
