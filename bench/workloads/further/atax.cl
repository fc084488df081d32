// y = transpose(A) * (A * x), with one work-item for each element of a result.
__kernel void multiply(__global const float *a, __global const float *x, __global float *ax,
                       int rows, int columns)
{
    int i = get_global_id(0);
    if (i < rows) {
        ax[i] = 0.0f;
        for (int j = 0; j < columns; j++)
            ax[i] += a[i * columns + j] * x[j];
    }
}

__kernel void multiply_transposed(__global const float *a, __global const float *ax,
                                  __global float *y, int rows, int columns)
{
    int j = get_global_id(0);
    if (j < columns) {
        y[j] = 0.0f;
        for (int i = 0; i < rows; i++)
            y[j] += a[i * columns + j] * ax[i];
    }
}
