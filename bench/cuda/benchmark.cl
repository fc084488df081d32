// reference.cu holds the same three kernels in CUDA, with CUB's block primitives.
#define ITEMS 256
#define TILE 16

// Each group sums a share of the input, and adds that to the total.
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
void reduce(global const int4 *restrict in, global int *total, int count)
{
    int sum = 0;
    for (int i = get_global_id(0); i < count; i += get_global_size(0)) {
        int4 v = in[i];
        sum += v.x + v.y + v.z + v.w;
    }
    sum = work_group_reduce_add(sum);
    if (get_local_id(0) == 0)
        atomic_add(total, sum);
}

// The inclusive sums within each run of 4 * ITEMS values.
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
void scan(global const int4 *restrict in, global int4 *restrict out)
{
    int4 v = in[get_global_id(0)];
    v.y += v.x;
    v.z += v.y;
    v.w += v.z;
    out[get_global_id(0)] = v + work_group_scan_exclusive_add(v.w);
}

kernel __attribute__((reqd_work_group_size(TILE, TILE, 1)))
void sgemm(int n, global const float *restrict a, global const float *restrict b,
           global float *restrict c)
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
