// Forces between atoms within a cut-off, from neighbour lists.
__kernel void forces(__global float4 *force, __global const float4 *position,
                     __global const int *neighbours, int neighbour_count, float cutoff_squared,
                     int atom_count)
{
    uint atom = get_global_id(0);
    float4 here = position[atom];
    float4 total = 0.0f;
    for (int n = 0; n < neighbour_count; n++) {
        float4 there = position[neighbours[n * atom_count + atom]];
        float dx = here.x - there.x, dy = here.y - there.y, dz = here.z - there.z;
        float r2 = dx * dx + dy * dy + dz * dz;
        if (r2 < cutoff_squared) {
            float inverse2 = 1.0f / r2;
            float inverse6 = inverse2 * inverse2 * inverse2;
            float strength = inverse2 * inverse6 * (1.5f * inverse6 - 2.0f);
            total.x += dx * strength;
            total.y += dy * strength;
            total.z += dz * strength;
        }
    }
    force[atom] = total;
}
