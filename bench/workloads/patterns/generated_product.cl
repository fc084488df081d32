// A matrix product as array compilers generate it: indices from group and local ids, a 4 x 4 block
// for each work-item, and the axis that walks memory in the last local dimension.
#ifndef N
#define N 576
#endif

__kernel void generated_product(__global const float *a, __global const float *b, __global float *c)
{
    int column = get_group_id(0) * 64 + get_local_id(1) * 4;
    int row = get_group_id(1) * 32 + get_local_id(0) * 4;
    float4 sum[4] = {0};
    for (int k = 0; k < N; k += 4) {
        __global const float4 *y = (__global const float4 *)(b + k * N + column);
#pragma unroll
        for (int r = 0; r < 4; r++) {
            float4 x = *(__global const float4 *)(a + (row + r) * N + k);
            sum[r] += x.x * y[0] + x.y * y[N / 4] + x.z * y[N / 2] + x.w * y[3 * N / 4];
        }
    }
#pragma unroll
    for (int r = 0; r < 4; r++)
        *(__global float4 *)(c + (row + r) * N + column) = sum[r];
}
