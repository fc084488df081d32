// The discrete cosine transform of each 8 x 8 block of an image, quantised as in JPEG.
__kernel void transform(__global const uchar *image, __global float *coefficients,
                        __constant float *basis, __constant float *scale, int width)
{
    __local float block[8][8];
    __local float rows[8][8];
    int x = get_local_id(0), y = get_local_id(1);
    int pixel = get_global_id(1) * width + get_global_id(0);

    block[y][x] = image[pixel] - 128.0f;
    barrier(CLK_LOCAL_MEM_FENCE);

    float sum = 0.0f;
    for (int k = 0; k < 8; k++)
        sum += block[y][k] * basis[x * 8 + k];
    rows[y][x] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);

    sum = 0.0f;
    for (int k = 0; k < 8; k++)
        sum += basis[y * 8 + k] * rows[k][x];
    coefficients[pixel] = sum * scale[y * 8 + x];
}
