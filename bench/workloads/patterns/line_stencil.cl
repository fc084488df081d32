// A 27-point smoother. Each work-item takes a whole row, and sums the rows around it first.
#ifndef LONGEST_ROW
#define LONGEST_ROW 162
#endif

#define AT(z, y, x) (((z) * n + (y)) * n + (x))

__kernel void line_stencil(int n, __global const double *in, __global double *out)
{
    int z = get_global_id(0) + 1, y = get_global_id(1) + 1;
    if (z >= n - 1 || y >= n - 1)
        return;

    double plane[LONGEST_ROW];
    for (int x = 0; x < n; x++) {
        double faces = in[AT(z - 1, y, x)] + in[AT(z + 1, y, x)] + in[AT(z, y - 1, x)] +
                       in[AT(z, y + 1, x)];
        double edges = in[AT(z - 1, y - 1, x)] + in[AT(z - 1, y + 1, x)] +
                       in[AT(z + 1, y - 1, x)] + in[AT(z + 1, y + 1, x)];
        plane[x] = 4 * in[AT(z, y, x)] + 2 * faces + edges;
    }
    for (int x = 1; x < n - 1; x++)
        out[AT(z, y, x)] = (plane[x - 1] + 2 * plane[x] + plane[x + 1]) / 64;
}
