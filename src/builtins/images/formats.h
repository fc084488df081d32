// Turns a pixel's bytes into a colour and back. The format is the same for all work-items, and a
// constant in most kernel variants, so the branches on it cost nothing.
#pragma once

#include "builtins/maths/approximate.h"
#include "builtins/maths/common.h"

namespace lanewise {

// The values are OpenCL's CL_ constants.
enum class ChannelOrder : uint {
  R = 0x10B0,
  A,
  RG,
  RA,
  RGBA = 0x10B5,
  BGRA,
  ARGB,
  Intensity,
  Luminance,
  Depth = 0x10BD,
  SRGBA = 0x10C1,
  SBGRA,
  ABGR
};
enum class ChannelType : uint {
  SNorm8 = 0x10D0,
  SNorm16,
  UNorm8,
  UNorm16,
  Signed8 = 0x10D7,
  Signed16,
  Signed32,
  Unsigned8,
  Unsigned16,
  Unsigned32,
  Half,
  Float
};

struct Format {
  ChannelOrder order;
  ChannelType type;

  explicit Format(uint code) : order(ChannelOrder(code >> 16)), type(ChannelType(code & 0xffff)) {}

  template <typename... Orders> bool hasOrder(Orders... orders) const {
    return ((order == orders) | ...);
  }
  template <typename... Types> bool hasType(Types... types) const {
    return ((type == types) | ...);
  }

  uint channelBits() const {
    using T = ChannelType;
    if (hasType(T::SNorm8, T::UNorm8, T::Signed8, T::Unsigned8))
      return 8;
    return hasType(T::Signed32, T::Unsigned32, T::Float) ? 32 : 16;
  }

  uint channelCount() const {
    using O = ChannelOrder;
    if (hasOrder(O::RG, O::RA))
      return 2;
    return hasOrder(O::RGBA, O::BGRA, O::ARGB, O::ABGR, O::SRGBA, O::SBGRA) ? 4 : 1;
  }

  bool isSrgb() const { return hasOrder(ChannelOrder::SRGBA, ChannelOrder::SBGRA); }

  uint pixelBytes() const { return channelCount() * channelBits() / 8; }

  bool isSigned() const {
    using T = ChannelType;
    return hasType(T::SNorm8, T::SNorm16, T::Signed8, T::Signed16, T::Signed32);
  }

  uint channelMask() const { return ~0U >> (32 - channelBits()); }
  uint highestValue() const { return channelMask() >> isSigned(); }

  /// What a stored 1 stands for. Filters may apply it to a sum of channels.
  float unit() const {
    return hasType(ChannelType::Half, ChannelType::Float) ? 1.0f : 1.0f / float(highestValue());
  }
};

/// From the 32-bit words of a pixel to its channels, with their signs extended.
inline uint4 unpackChannels(Format format, uint4 words) {
  const uint bits = format.channelBits();
  if (bits == 32)
    return words;
  const uint4 inTopBits =
      bits == 8 ? words.xxxx << uint4{24, 16, 8, 0} : words.xxyy << uint4{16, 0, 16, 0};
  return format.isSigned() ? bitCast<uint4>(bitCast<int4>(inTopBits) >> (32 - bits))
                           : inTopBits >> (32 - bits);
}

inline uint4 packChannels(Format format, uint4 channels) {
  if (format.isSigned())
    channels &= format.channelMask();
  if (format.channelBits() == 8)
    return uint4{channels.x | channels.y << 8 | channels.z << 16 | channels.w << 24, 0, 0, 0};
  if (format.channelBits() == 16)
    return uint4{channels.x | channels.y << 16, channels.z | channels.w << 16, 0, 0};
  return channels;
}

/// Gives a multiple of 1/255.
inline float fromSrgb(int stored) {
  const float value = float(stored);
  return choose(stored <= 10, value * (1 / 12.92f),
                255 * native_powr(mad(value, 1 / (255 * 1.055f), 0.055f / 1.055f), 2.4f));
}

inline float toSrgb(float linear) {
  return choose(linear >= 0.0031308f,
                mad(native_powr(min(linear, 1.0f), 1 / 2.4f), 1.055f, -0.055f), 12.92f * linear);
}

/// The channels' values, in multiples of the format's unit.
inline float4 decodeChannels(Format format, uint4 channels) {
  if (format.type == ChannelType::Float)
    return bitCast<float4>(channels);
  if (format.type == ChannelType::Half)
    return __builtin_convertvector(
        bitCast<Vector<half, 4>>(__builtin_convertvector(channels, Vector<ushort, 4>)), float4);
  int4 values = bitCast<int4>(channels);
  if (format.isSrgb())
    return float4{fromSrgb(values.x), fromSrgb(values.y), fromSrgb(values.z), float(values.w)};
  if (format.isSigned())
    values = __builtin_elementwise_max(values, int4(-int(format.highestValue())));
  return __builtin_convertvector(values, float4);
}

inline uint encodeChannel(Format format, float value) {
  if (format.type == ChannelType::Float)
    return bitsOf(value);
  if (format.type == ChannelType::Half)
    return bitsOf(half(value));
  const float highest = float(format.highestValue());
  const float scaled = value * highest;
  if (format.isSigned())
    return int(rint(clamp(choose(isNan(value), 0.0f, scaled), -highest - 1, highest)));
  return int(rint(clamp(scaled, 0, highest)));
}

inline uint encodeChannel(Format format, uint value) {
  const uint highest = format.highestValue();
  return format.isSigned() ? clamp(int(value), ~highest, highest) : min(value, highest);
}

/// From the order in memory to red, green, blue and alpha.
template <typename Colour> Colour channelsToColour(ChannelOrder order, Colour channels) {
  switch (order) {
  case ChannelOrder::R:
  case ChannelOrder::Depth:
    return Colour{channels.x, 0, 0, 1};
  case ChannelOrder::A:
    return Colour{0, 0, 0, channels.x};
  case ChannelOrder::RG:
    return Colour{channels.x, channels.y, 0, 1};
  case ChannelOrder::RA:
    return Colour{channels.x, 0, 0, channels.y};
  case ChannelOrder::BGRA:
  case ChannelOrder::SBGRA:
    return channels.zyxw;
  case ChannelOrder::ARGB:
    return channels.yzwx;
  case ChannelOrder::ABGR:
    return channels.wzyx;
  case ChannelOrder::Intensity:
    return channels.xxxx;
  case ChannelOrder::Luminance:
    return Colour{channels.x, channels.x, channels.x, 1};
  default:
    return channels;
  }
}

template <typename Colour> Colour colourToChannels(ChannelOrder order, Colour colour) {
  switch (order) {
  case ChannelOrder::A:
    return colour.wwww;
  case ChannelOrder::RA:
    return colour.xwww;
  case ChannelOrder::BGRA:
  case ChannelOrder::SBGRA:
    return colour.zyxw;
  case ChannelOrder::ARGB:
    return colour.wxyz;
  case ChannelOrder::ABGR:
    return colour.wzyx;
  default:
    return colour;
  }
}

} // namespace lanewise
