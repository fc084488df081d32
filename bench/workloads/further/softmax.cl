// The softmax of each row of a matrix, one row to a work-group.
float reduce(float value, __local float *partial, bool greatest)
{
    int lid = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    partial[lid] = value;
    for (int half_size = get_local_size(0) / 2; half_size > 0; half_size /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < half_size) {
            float other = partial[lid + half_size];
            partial[lid] = greatest ? fmax(partial[lid], other) : partial[lid] + other;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return partial[0];
}

__kernel void softmax(__global const float *scores, __global float *shares, int columns,
                      __local float *partial)
{
    scores += get_group_id(0) * columns;
    shares += get_group_id(0) * columns;

    float top = -INFINITY;
    for (int i = get_local_id(0); i < columns; i += get_local_size(0))
        top = fmax(top, scores[i]);
    top = reduce(top, partial, true);

    float total = 0.0f;
    for (int i = get_local_id(0); i < columns; i += get_local_size(0)) {
        shares[i] = exp(scores[i] - top);
        total += shares[i];
    }
    total = reduce(total, partial, false);

    for (int i = get_local_id(0); i < columns; i += get_local_size(0))
        shares[i] /= total;
}
