// C = alpha * A * transpose(A) + beta * C, as tuned BLAS libraries write it: a work-group stages
// panels in local memory, and each work-item keeps a 4 x 4 block of sums in registers.
#define TILE 32
#define DEPTH 16
#define WORK 4
#define SIDE (TILE / WORK)

__kernel __attribute__((reqd_work_group_size(SIDE, SIDE, 1)))
void syrk(int n, int k, float alpha, float beta, const __global float *restrict a, __global float *c)
{
    __local float left[DEPTH][TILE];
    __local float right[DEPTH][TILE + 1];
    const int tx = get_local_id(0), ty = get_local_id(1);
    const int first_row = get_group_id(1) * TILE, first_column = get_group_id(0) * TILE;
    float sum[WORK][WORK] = {{0.0f}};

    for (int panel = 0; panel < k; panel += DEPTH) {
        #pragma unroll
        for (int load = 0; load < TILE * DEPTH / (SIDE * SIDE); load++) {
            const int id = load * SIDE * SIDE + ty * SIDE + tx;
            const int depth = id % DEPTH, row = id / DEPTH;
            left[depth][row] = a[(first_row + row) * k + panel + depth];
            right[depth][row] = a[(first_column + row) * k + panel + depth];
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        for (int depth = 0; depth < DEPTH; depth++) {
            float column[WORK];
            #pragma unroll
            for (int j = 0; j < WORK; j++)
                column[j] = right[depth][tx + j * SIDE];
            #pragma unroll
            for (int i = 0; i < WORK; i++) {
                const float row = left[depth][ty + i * SIDE];
                #pragma unroll
                for (int j = 0; j < WORK; j++)
                    sum[i][j] += row * column[j];
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    for (int i = 0; i < WORK; i++)
        for (int j = 0; j < WORK; j++) {
            const int index = (first_row + ty + i * SIDE) * n + first_column + tx + j * SIDE;
            c[index] = alpha * sum[i][j] + beta * c[index];
        }
}
