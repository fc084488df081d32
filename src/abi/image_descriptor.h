// An image as kernels see it. Both C++ and the built-in library's OpenCL C include this file.
#pragma once

/// Channel order and channel type, as their CL_ constants.
#define LANEWISE_IMAGE_FORMAT(order, type) ((unsigned)(order) << 16 | (unsigned)(type))

/// Sizes that an image lacks are 1. `slicePitch` steps through depth or array layers, also in 1D
/// arrays.
struct ImageDescriptor {
  unsigned format;
  int width;
  int height;
  int depth;
  int layers;
  unsigned pixelBytes;
  unsigned long rowPitch;
  unsigned long slicePitch;
  /// The address of the first pixel.
  unsigned long pixels;
};
