// One work-item's part of cl_intel_subgroups' block access to a 2D image: raw bytes, at an x that
// counts bytes.
#pragma once

#include "builtins/images/pixels.h"

namespace lanewise {

template <typename T> struct __attribute__((packed)) Unaligned {
  T value;
};

template <typename T> GLOBAL Unaligned<T> *bytesAt(Image image, int x, int y) {
  return reinterpret_cast<GLOBAL Unaligned<T> *>(pixelAt<uchar>(image, int4{x, y, 0, 0}));
}

template <typename T> int lastStart(Image image) {
  return image->width * int(image->pixelBytes) - int(sizeof(T));
}

/// Past an edge, reads what is at the edge.
template <typename T> T readImageBytes(Image image, int x, int y) {
  const int last = lastStart<T>(image);
  return last < 0 ? 0 : bytesAt<T>(image, clamp(x, 0, last), clamp(y, 0, image->height - 1))->value;
}

template <typename T> void writeImageBytes(Image image, int x, int y, T value) {
  if ((x >= 0) & (x <= lastStart<T>(image)) & (uint(y) < uint(image->height)))
    bytesAt<T>(image, x, y)->value = value;
}

#define EXPORT_UNSIGNED(name)                                                                      \
  EXPORT(name, uchar);                                                                             \
  EXPORT(name, ushort);                                                                            \
  EXPORT(name, uint);                                                                              \
  EXPORT(name, ulong)

EXPORT_UNSIGNED(readImageBytes);
EXPORT_UNSIGNED(writeImageBytes);

} // namespace lanewise
