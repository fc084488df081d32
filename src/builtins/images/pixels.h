// Loads and stores of whole pixels. A position is x, y, and z or the layer of an array.
#pragma once

#include "abi/image_descriptor.h"
#include "builtins/images/formats.h"

namespace lanewise {

using Image = const GLOBAL ImageDescriptor *;

/// Vector units gather twice as many pixels at once by 32-bit offsets.
inline bool hasSmallOffsets(Image image) {
  return image->slicePitch * uint(image->depth * image->layers) <= __INT_MAX__;
}

template <typename Offset>
__attribute__((always_inline)) GLOBAL uchar *addressOf(Image image, int4 position) {
  const Offset offset = Offset(position.z) * Offset(image->slicePitch) +
                        Offset(position.y) * Offset(image->rowPitch) +
                        Offset(position.x) * Offset(Format(image->format).pixelBytes());
  return reinterpret_cast<GLOBAL uchar *>(image->pixels) + offset;
}

template <typename Offset> uint4 loadWords(Image image, int4 position) {
  GLOBAL uchar *address = addressOf<Offset>(image, position);
  const GLOBAL uint *words = reinterpret_cast<GLOBAL uint *>(address);
  switch (Format(image->format).pixelBytes()) {
  case 1:
    return uint4{*address, 0, 0, 0};
  case 2:
    return uint4{*reinterpret_cast<GLOBAL ushort *>(address), 0, 0, 0};
  case 4:
    return uint4{words[0], 0, 0, 0};
  case 8:
    return uint4{words[0], words[1], 0, 0};
  default:
    return uint4{words[0], words[1], words[2], words[3]};
  }
}

template <typename Offset> void storeWords(Image image, int4 position, uint4 words) {
  GLOBAL uchar *address = addressOf<Offset>(image, position);
  using Pair = uint2 __attribute__((aligned(4)));
  using Quad = uint4 __attribute__((aligned(4)));
  switch (Format(image->format).pixelBytes()) {
  case 1:
    *address = words.x;
    break;
  case 2:
    *reinterpret_cast<GLOBAL ushort *>(address) = words.x;
    break;
  case 4:
    *reinterpret_cast<GLOBAL uint *>(address) = words.x;
    break;
  case 8:
    *reinterpret_cast<GLOBAL Pair *>(address) = words.xy;
    break;
  default:
    *reinterpret_cast<GLOBAL Quad *>(address) = words;
  }
}

/// Every channel is zero outside the image, which makes the border colour of each format.
inline uint4 loadChannels(Image image, int4 position, bool isInside) {
  uint4 words = 0;
  if (isInside)
    words =
        hasSmallOffsets(image) ? loadWords<int>(image, position) : loadWords<long>(image, position);
  return unpackChannels(Format(image->format), words);
}

inline void storeChannels(Image image, int4 position, uint4 channels) {
  const uint4 words = packChannels(Format(image->format), channels);
  if (hasSmallOffsets(image))
    storeWords<int>(image, position, words);
  else
    storeWords<long>(image, position, words);
}

} // namespace lanewise
