// One time step of Maxwell's equations on a staggered two-dimensional grid.
__kernel void update_electric(__global float *ex, __global float *ey, __global const float *hz,
                              __global const float *source, int step, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x < width && y < height) {
        int i = y * width + x;
        if (y == 0)
            ey[i] = source[step];
        else
            ey[i] -= 0.5f * (hz[i] - hz[i - width]);
        if (x > 0)
            ex[i] -= 0.5f * (hz[i] - hz[i - 1]);
    }
}

__kernel void update_magnetic(__global const float *ex, __global const float *ey,
                              __global float *hz, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x < width - 1 && y < height - 1) {
        int i = y * width + x;
        hz[i] -= 0.5f * (ex[i + 1] - ex[i] + ey[i + width] - ey[i]);
    }
}
