// One step of a D2Q9 lattice-Boltzmann fluid on a torus, with bounce-back at obstacles.
__constant int dx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
__constant int dy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
__constant int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
__constant float weight[9] = {4.0f / 9,  1.0f / 9,  1.0f / 9,  1.0f / 9, 1.0f / 9,
                              1.0f / 36, 1.0f / 36, 1.0f / 36, 1.0f / 36};

__kernel void stream_and_collide(__global const float *before, __global float *after,
                                 __global const uchar *obstacle, int width, int height, float omega)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    int cell = y * width + x, cells = width * height;

    float f[9], density = 0.0f, ux = 0.0f, uy = 0.0f;
    for (int q = 0; q < 9; q++) {
        int from_x = (x - dx[q] + width) % width, from_y = (y - dy[q] + height) % height;
        f[q] = before[q * cells + from_y * width + from_x];
        density += f[q];
        ux += dx[q] * f[q];
        uy += dy[q] * f[q];
    }
    if (obstacle[cell]) {
        for (int q = 0; q < 9; q++)
            after[q * cells + cell] = f[opposite[q]];
        return;
    }
    ux /= density;
    uy /= density;
    for (int q = 0; q < 9; q++) {
        float along = 3.0f * (dx[q] * ux + dy[q] * uy);
        float balance = weight[q] * density *
                        (1.0f + along + 0.5f * along * along - 1.5f * (ux * ux + uy * uy));
        after[q * cells + cell] = f[q] + omega * (balance - f[q]);
    }
}
