// What read_image* and write_image* do, for every shape of image. The compiler passes the shape as
// constants: the number of dimensions, and whether the image is an array.
#pragma once

#include "builtins/images/pixels.h"

namespace lanewise {

/// The values are OpenCL C's CLK_ADDRESS_ constants.
enum class Addressing : uint {
  None = 0,
  ClampToEdge = 2,
  Clamp = 4,
  Repeat = 6,
  MirroredRepeat = 8
};

inline bool isNormalised(uint sampler) { return sampler & 1; }
inline Addressing addressingOf(uint sampler) { return Addressing(sampler & 0xe); }
inline bool isLinear(uint sampler) { return sampler & 0x20; }

/// A pixel's index along one axis.
struct Tap {
  int index;
  bool isInside;
};

/// The two pixels that a linear filter blends along one axis; the nearest filter takes the first.
struct Taps {
  Tap first;
  Tap second;
  float shareOfSecond;
};

inline Tap checkedTap(int index, int size) { return {index, uint(index) < uint(size)}; }

/// Where the specification leaves an index outside the image undefined, it reads the border.
inline Tap tapAt(int index, int size, uint sampler) {
  if (addressingOf(sampler) == Addressing::ClampToEdge)
    return {clamp(index, 0, size - 1), true};
  return checkedTap(index, size);
}

inline Taps tapsAround(float coordinate, int size, uint sampler) {
  const Addressing addressing = addressingOf(sampler);
  if (addressing == Addressing::Repeat)
    coordinate -= floor(coordinate);
  if (addressing == Addressing::MirroredRepeat)
    coordinate = fabs(coordinate - 2 * rint(coordinate / 2));
  if (isNormalised(sampler))
    coordinate *= size;
  if (isLinear(sampler))
    coordinate -= 0.5f;

  // Limiting the coordinate first also makes it safe to convert.
  const bool passesEdge = (addressing == Addressing::Clamp) | (addressing == Addressing::Repeat);
  coordinate = min(float(size - !passesEdge), max(-float(passesEdge), coordinate));
  const int index = int(floor(coordinate));
  const float share = coordinate - floor(coordinate);

  if (addressing == Addressing::Clamp)
    return {checkedTap(index, size), checkedTap(index + 1, size), share};
  // A float cannot hold the size of the longest images exactly.
  const int last = size - 1;
  if (addressing == Addressing::Repeat)
    return {{choose(index < 0, last, choose(index > last, 0, index)), true},
            {choose(index >= last, 0, index + 1), true},
            share};
  return {{min(index, last), true}, {min(index + 1, last), true}, share};
}

inline uint4 loadChannels(Image image, Tap x, Tap y, Tap z) {
  return loadChannels(image, int4{x.index, y.index, z.index, 0},
                      x.isInside & y.isInside & z.isInside);
}

template <typename Colour> Colour colourOf(Format format, uint4 channels) {
  if constexpr (__is_same(Colour, float4))
    return channelsToColour(format.order, decodeChannels(format, channels) * format.unit());
  else
    return channelsToColour(format.order, channels);
}

inline float4 addRow(float4 sum, Image image, Taps x, Tap y, Tap z, float weight) {
  const Format format(image->format);
  const float4 first = decodeChannels(format, loadChannels(image, x.first, y, z));
  const float4 second = decodeChannels(format, loadChannels(image, x.second, y, z));
  return mad(second, weight * x.shareOfSecond, mad(first, weight * (1 - x.shareOfSecond), sum));
}

inline float4 addPlane(float4 sum, Image image, int dimensions, Taps x, Taps y, Tap z,
                       float weight) {
  sum = addRow(sum, image, x, y.first, z, weight * (1 - y.shareOfSecond));
  return dimensions < 2 ? sum : addRow(sum, image, x, y.second, z, weight * y.shareOfSecond);
}

inline float4 filterLinearly(Image image, int dimensions, Taps x, Taps y, Taps z) {
  float4 sum = addPlane(-0.0f, image, dimensions, x, y, z.first, 1 - z.shareOfSecond);
  if (dimensions == 3)
    sum = addPlane(sum, image, dimensions, x, y, z.second, z.shareOfSecond);
  const Format format(image->format);
  return channelsToColour(format.order, sum * format.unit());
}

/// Reads at integer coordinates.
template <typename Colour>
Colour readImage(Image image, int dimensions, bool isArray, uint sampler, int4 position) {
  const Tap layer{isArray ? clamp(position.z, 0, image->layers - 1) : 0, true};
  const Tap x = tapAt(position.x, image->width, sampler);
  const Tap y = dimensions >= 2 ? tapAt(position.y, image->height, sampler) : Tap{0, true};
  const Tap z = dimensions == 3 ? tapAt(position.z, image->depth, sampler) : layer;
  return colourOf<Colour>(Format(image->format), loadChannels(image, x, y, z));
}

/// Reads at floating-point coordinates.
template <typename Colour>
Colour sampleImage(Image image, int dimensions, bool isArray, uint sampler, float4 position) {
  const int layer = isArray ? int(clamp(rint(position.z), 0, image->layers - 1)) : 0;
  const auto only = [](int index) { return Taps{{index, true}, {index, true}, 0}; };
  const Taps x = tapsAround(position.x, image->width, sampler);
  const Taps y = dimensions >= 2 ? tapsAround(position.y, image->height, sampler) : only(0);
  const Taps z = dimensions == 3 ? tapsAround(position.z, image->depth, sampler) : only(layer);
  if constexpr (__is_same(Colour, float4))
    if (isLinear(sampler))
      return filterLinearly(image, dimensions, x, y, z);
  return colourOf<Colour>(Format(image->format), loadChannels(image, x.first, y.first, z.first));
}

/// A write outside the image, which the specification leaves undefined, does nothing.
template <typename Colour>
void writeImage(Image image, int dimensions, bool isArray, int4 position, Colour colour) {
  const Format format(image->format);
  if constexpr (__is_same(Colour, float4))
    if (format.isSrgb())
      colour = float4{toSrgb(colour.x), toSrgb(colour.y), toSrgb(colour.z), colour.w};
  const Colour ordered = colourToChannels(format.order, colour);
  const uint4 channels{encodeChannel(format, ordered.x), encodeChannel(format, ordered.y),
                       encodeChannel(format, ordered.z), encodeChannel(format, ordered.w)};
  const int slices = isArray ? image->layers : dimensions == 3 ? image->depth : 1;
  const int rows = dimensions >= 2 ? image->height : 1;
  if (checkedTap(position.x, image->width).isInside & checkedTap(position.y, rows).isInside &
      checkedTap(position.z, slices).isInside)
    storeChannels(image, position, channels);
}

EXPORT(readImage, float4);
EXPORT(readImage, uint4);
EXPORT(sampleImage, float4);
EXPORT(sampleImage, uint4);
EXPORT(writeImage, float4);
EXPORT(writeImage, uint4);

} // namespace lanewise
