#pragma once

#include "runtime/support/box.h"
#include "runtime/support/opencl.h"

#include <vector>

namespace lanewise {

/// Zero if the order and the type do not make a format.
size_t pixelBytes(const cl_image_format &format);

/// The formats that kernels can read and write.
std::vector<cl_image_format> supportedFormats(cl_mem_object_type image);
bool isSupported(const cl_image_format &format, cl_mem_object_type image);

/// The pixel for `colour`: four floats, ints or uints, as clEnqueueFillImage takes them.
Pattern encodePixel(const cl_image_format &format, const void *colour);

} // namespace lanewise
