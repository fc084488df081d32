// Sums of absolute differences for video coding. A work-group takes one 8 x 8 block, and each
// work-item one of its 16 x 16 displacements.
__kernel void compare(__global const uchar *frame, __global const uchar *reference,
                      __global ushort *differences, int width, int height)
{
    int left = get_group_id(0) * 8, top = get_group_id(1) * 8;
    int dx = (int)get_local_id(0) - 8, dy = (int)get_local_id(1) - 8;
    uint sum = 0;
    for (int y = 0; y < 8; y++) {
        int row = clamp(top + y + dy, 0, height - 1);
        for (int x = 0; x < 8; x++) {
            int column = clamp(left + x + dx, 0, width - 1);
            sum += abs_diff(frame[(top + y) * width + left + x], reference[row * width + column]);
        }
    }
    differences[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sum;
}
