// Loads and stores of whole pixels. A position is x, y, and z or the layer of an array.
#pragma once

#include "abi/image_descriptor.h"
#include "builtins/images/formats.h"

namespace lanewise {

using Image = const GLOBAL ImageDescriptor *;

/// Each term of the address is a step of its own. The vectoriser can then keep a row that all lanes
/// share in a scalar, and shorten the rest to 32 bits where the image is small enough.
template <typename Pixel>
__attribute__((always_inline)) GLOBAL Pixel *pixelAt(Image image, int4 position) {
  GLOBAL uchar *slice =
      reinterpret_cast<GLOBAL uchar *>(image->pixels) + position.z * long(image->slicePitch);
  return reinterpret_cast<GLOBAL Pixel *>(slice + position.y * long(image->rowPitch)) + position.x;
}

// An image in the host's memory may be aligned for its channels only.
struct __attribute__((packed, aligned(4))) TwoWords {
  uint2 words;
};
struct __attribute__((packed, aligned(4))) FourWords {
  uint4 words;
};

inline uint4 loadWords(Image image, int4 position) {
  switch (Format(image->format).pixelBytes()) {
  case 1:
    return uint4{*pixelAt<uchar>(image, position), 0, 0, 0};
  case 2:
    return uint4{*pixelAt<ushort>(image, position), 0, 0, 0};
  case 4:
    return uint4{*pixelAt<uint>(image, position), 0, 0, 0};
  case 8:
    return pixelAt<TwoWords>(image, position)->words.xyxy;
  default:
    return pixelAt<FourWords>(image, position)->words;
  }
}

inline void storeWords(Image image, int4 position, uint4 words) {
  switch (Format(image->format).pixelBytes()) {
  case 1:
    *pixelAt<uchar>(image, position) = words.x;
    break;
  case 2:
    *pixelAt<ushort>(image, position) = words.x;
    break;
  case 4:
    *pixelAt<uint>(image, position) = words.x;
    break;
  case 8:
    pixelAt<TwoWords>(image, position)->words = words.xy;
    break;
  default:
    pixelAt<FourWords>(image, position)->words = words;
  }
}

/// Every channel is zero outside the image, which makes the border colour of each format.
inline uint4 loadChannels(Image image, int4 position, bool isInside) {
  return unpackChannels(Format(image->format), isInside ? loadWords(image, position) : uint4(0));
}

inline void storeChannels(Image image, int4 position, uint4 channels) {
  storeWords(image, position, packChannels(Format(image->format), channels));
}

} // namespace lanewise
