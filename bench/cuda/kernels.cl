// kernels.cu holds the same kernels in CUDA.
#include "algorithms.h"

#if __OPENCL_C_VERSION__ >= 200
#define sum_of_group(value, scratch) work_group_reduce_add(value)
#define sum_below(value, scratch) work_group_scan_exclusive_add(value)
#else
// For drivers without work-group functions. Only the first work-item gets the sum.
int sum_of_group(int value, local int *scratch)
{
    int id = get_local_id(0);
    scratch[id] = value;
    for (int step = ITEMS / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < step)
            scratch[id] = value += scratch[id + step];
    }
    return value;
}

int sum_below(int value, local int *scratch)
{
    int id = get_local_id(0);
    int sum = value;
    for (int step = 1; step < ITEMS; step *= 2) {
        scratch[id] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id >= step)
            sum += scratch[id - step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return sum - value;
}
#endif

kernel void saxpy(int n, float a, global const float *x, global float *y)
{
    int i = get_global_id(0);
    if (i < n)
        y[i] += a * x[i];
}

kernel void nbody(int n, global const float4 *bodies, global float4 *pulls)
{
    int i = get_global_id(0);
    float4 own = bodies[i];
    float x = 0, y = 0, z = 0;
    for (int j = 0; j < n; j++) {
        float4 other = bodies[j];
        float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
        float inverse = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f);
        float scale = other.w * inverse * inverse * inverse;
        x += dx * scale;
        y += dy * scale;
        z += dz * scale;
    }
    pulls[i] = (float4)(x, y, z, 0);
}

kernel void black_scholes(global const float *spot, global const float *strike,
                          global const float *years, global float2 *prices)
{
    int i = get_global_id(0);
    float call, put;
    price_option(spot[i], strike[i], years[i], &call, &put);
    prices[i] = (float2)(call, put);
}

// Each work-item hashes one block. Neighbours read neighbouring words.
kernel void sha256(int n, global const uint *blocks, global uint *digests)
{
    int i = get_global_id(0);
    uint w[64], state[8];
    for (int t = 0; t < 16; t++)
        w[t] = blocks[t * n + i];
    hash_block(w, state);
    for (int t = 0; t < 8; t++)
        digests[t * n + i] = state[t];
}

kernel void stencil(int n, global const float *in, global float *out)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    int i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[i] = 0.5f * in[i] + 0.125f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

kernel void transpose(int n, global const float *in, global float *out)
{
    local float tile[TILE][TILE + 1];
    int x = get_local_id(0);
    int y = get_local_id(1);
    int left = get_group_id(0) * TILE;
    int top = get_group_id(1) * TILE;
    tile[y][x] = in[(top + y) * n + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(left + y) * n + top + x] = tile[x][y];
}

// A group has one work-item for each bin.
kernel void histogram(global const uint4 *in, global uint *bins)
{
    local uint counts[ITEMS];
    int id = get_local_id(0);
    counts[id] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint4 v = in[get_global_id(0)];
    atomic_inc(&counts[v.x % ITEMS]);
    atomic_inc(&counts[v.y % ITEMS]);
    atomic_inc(&counts[v.z % ITEMS]);
    atomic_inc(&counts[v.w % ITEMS]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&bins[id], counts[id]);
}

// Each group sums a share of the input, and adds that to the total.
kernel void reduce(int count, global const int4 *in, global int *total)
{
    local int scratch[ITEMS];
    int sum = 0;
    for (int i = get_global_id(0); i < count; i += get_global_size(0)) {
        int4 v = in[i];
        sum += v.x + v.y + v.z + v.w;
    }
    sum = sum_of_group(sum, scratch);
    if (get_local_id(0) == 0)
        atomic_add(total, sum);
}

// The inclusive sums within each run of 4 * ITEMS values.
kernel void scan(global const int4 *in, global int4 *out)
{
    local int scratch[ITEMS];
    int4 v = in[get_global_id(0)];
    v.y += v.x;
    v.z += v.y;
    v.w += v.z;
    out[get_global_id(0)] = v + sum_below(v.w, scratch);
}

kernel void sgemm(int n, global const float *a, global const float *b, global float *c)
{
    local float a_tile[TILE][TILE];
    local float b_tile[TILE][TILE];
    int x = get_local_id(0);
    int y = get_local_id(1);
    int column = get_global_id(0);
    int row = get_global_id(1);

    float sum = 0.0f;
    for (int base = 0; base < n; base += TILE) {
        a_tile[y][x] = a[row * n + base + x];
        b_tile[y][x] = b[(base + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < TILE; i++)
            sum += a_tile[y][i] * b_tile[i][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}
