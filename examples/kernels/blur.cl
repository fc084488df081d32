constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

// The mean of each square of 2 * radius + 1 pixels.
kernel void blur(read_only image2d_t src, write_only image2d_t dst, int radius) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 sum = 0;
  for (int y = -radius; y <= radius; y++)
    for (int x = -radius; x <= radius; x++)
      sum += read_imagef(src, nearest, at + (int2)(x, y));
  write_imagef(dst, at, sum / ((2 * radius + 1) * (2 * radius + 1)));
}
