// A non-uniform Fourier transform, as in reconstructing magnetic resonance images.
typedef struct {
    float kx, ky, kz, magnitude;
} Sample;

__kernel void transform(__constant Sample *samples, int sample_count, __global const float *x,
                        __global const float *y, __global const float *z, __global float *real,
                        __global float *imaginary, int voxel_count)
{
    int voxel = get_global_id(0);
    if (voxel >= voxel_count)
        return;
    float px = x[voxel], py = y[voxel], pz = z[voxel];
    float re = 0.0f, im = 0.0f;
    for (int s = 0; s < sample_count; s++) {
        float phase = 2.0f * M_PI_F * (samples[s].kx * px + samples[s].ky * py + samples[s].kz * pz);
        re += samples[s].magnitude * cos(phase);
        im += samples[s].magnitude * sin(phase);
    }
    real[voxel] = re;
    imaginary[voxel] = im;
}
