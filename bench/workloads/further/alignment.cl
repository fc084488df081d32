// Needleman-Wunsch scores. A launch fills one anti-diagonal of blocks, and a work-group sweeps
// the anti-diagonals of its block.
#define BLOCK 16

__kernel void fill_blocks(__global const int *similarity, __global int *score, int length,
                          int penalty, int diagonal, int first_column)
{
    __local int cell[BLOCK + 1][BLOCK + 1];
    __local int match[BLOCK][BLOCK];
    int t = get_local_id(0);
    int block_x = first_column + get_group_id(0), block_y = diagonal - block_x;
    int pitch = length + 1;
    int corner = block_y * BLOCK * pitch + block_x * BLOCK;

    if (t == 0)
        cell[0][0] = score[corner];
    cell[0][t + 1] = score[corner + t + 1];
    cell[t + 1][0] = score[corner + (t + 1) * pitch];
    for (int y = 0; y < BLOCK; y++)
        match[y][t] = similarity[(block_y * BLOCK + y) * length + block_x * BLOCK + t];
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int wave = 0; wave < 2 * BLOCK - 1; wave++) {
        int y = wave - t;
        if (y >= 0 && y < BLOCK)
            cell[y + 1][t + 1] = max(cell[y][t] + match[y][t],
                                     max(cell[y + 1][t], cell[y][t + 1]) - penalty);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int y = 0; y < BLOCK; y++)
        score[corner + (y + 1) * pitch + t + 1] = cell[y + 1][t + 1];
}
