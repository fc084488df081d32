#include "icd/common/image_format.h"

#include "runtime/support/architecture.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include <CL/cl_half.h>

namespace lanewise {
namespace {

enum class Encoding : uint8_t { Unorm, Snorm, Unsigned, Signed, Real };

struct ChannelType {
  cl_channel_type type;
  uint8_t bytes;
  Encoding encoding;
};

constexpr auto kTypes = std::to_array<ChannelType>({
    {CL_UNORM_INT8, 1, Encoding::Unorm},
    {CL_UNORM_INT16, 2, Encoding::Unorm},
    {CL_SNORM_INT8, 1, Encoding::Snorm},
    {CL_SNORM_INT16, 2, Encoding::Snorm},
    {CL_UNSIGNED_INT8, 1, Encoding::Unsigned},
    {CL_UNSIGNED_INT16, 2, Encoding::Unsigned},
    {CL_UNSIGNED_INT32, 4, Encoding::Unsigned},
    {CL_SIGNED_INT8, 1, Encoding::Signed},
    {CL_SIGNED_INT16, 2, Encoding::Signed},
    {CL_SIGNED_INT32, 4, Encoding::Signed},
    {CL_HALF_FLOAT, 2, Encoding::Real},
    {CL_FLOAT, 4, Encoding::Real},
});

/// The channel types that an order allows.
enum class Types : uint8_t { All, Bytes, NotIntegers, Depth, Unorm8, Packed };

struct ChannelOrder {
  cl_channel_order order;
  /// The component of a colour that each channel holds.
  std::string_view channels;
  Types types;
  bool isSupported;
};

constexpr auto kOrders = std::to_array<ChannelOrder>({
    {CL_R, "r", Types::All, true},
    {CL_A, "a", Types::All, true},
    {CL_RG, "rg", Types::All, true},
    {CL_RGBA, "rgba", Types::All, true},
    {CL_BGRA, "bgra", Types::Bytes, true},
    {CL_ARGB, "argb", Types::Bytes, true},
    {CL_INTENSITY, "r", Types::NotIntegers, true},
    {CL_LUMINANCE, "r", Types::NotIntegers, true},
    {CL_ABGR, "abgr", Types::Bytes, true},
    {CL_RA, "ra", Types::All, true},
    {CL_Rx, "rx", Types::All, false},
    {CL_RGx, "rgx", Types::All, false},
    {CL_DEPTH, "r", Types::Depth, true},
    {CL_sRGB, "rgb", Types::Unorm8, false},
    {CL_sRGBx, "rgbx", Types::Unorm8, false},
    {CL_sRGBA, "rgba", Types::Unorm8, true},
    {CL_sBGRA, "bgra", Types::Unorm8, true},
    {CL_RGB, "rgb", Types::Packed, false},
    {CL_RGBx, "rgbx", Types::Packed, false},
});

const ChannelOrder *orderOf(const cl_image_format &format) {
  const auto *found = std::ranges::find(kOrders, format.image_channel_order, &ChannelOrder::order);
  return found == kOrders.end() ? nullptr : found;
}

const ChannelType *typeOf(const cl_image_format &format) {
  const auto *found = std::ranges::find(kTypes, format.image_channel_data_type, &ChannelType::type);
  return found == kTypes.end() ? nullptr : found;
}

bool allows(Types types, const ChannelType &type) {
  switch (types) {
  case Types::All:
    return true;
  case Types::Bytes:
    return type.bytes == 1;
  case Types::NotIntegers:
    return type.encoding != Encoding::Unsigned && type.encoding != Encoding::Signed;
  case Types::Depth:
    return type.type == CL_UNORM_INT16 || type.type == CL_FLOAT;
  case Types::Unorm8:
    return type.type == CL_UNORM_INT8;
  case Types::Packed:
    break;
  }
  return false;
}

size_t packedPixelBytes(const cl_image_format &format, const ChannelOrder &order) {
  switch (format.image_channel_data_type) {
  case CL_UNORM_SHORT_565:
  case CL_UNORM_SHORT_555:
    return order.types == Types::Packed ? 2 : 0;
  case CL_UNORM_INT_101010:
    return order.types == Types::Packed ? 4 : 0;
  case CL_UNORM_INT_101010_2:
    return order.order == CL_RGBA ? 4 : 0;
  default:
    return 0;
  }
}

int64_t normalise(float value, float lowest, int64_t scale) {
  if (std::isnan(value))
    return 0;
  return std::lrint(std::clamp(value, lowest, 1.0F) * static_cast<float>(scale));
}

float toSrgb(float linear) {
  return linear < 0.0031308F ? 12.92F * linear : 1.055F * std::pow(linear, 1 / 2.4F) - 0.055F;
}

int64_t encodeChannel(const ChannelType &type, uint32_t component) {
  const int64_t unsignedMax = (int64_t{1} << 8 * type.bytes) - 1;
  const int64_t signedMax = unsignedMax / 2;
  const auto real = std::bit_cast<float>(component);
  switch (type.encoding) {
  case Encoding::Unorm:
    return normalise(real, 0, unsignedMax);
  case Encoding::Snorm:
    return normalise(real, -1, signedMax);
  case Encoding::Unsigned:
    return std::min<int64_t>(component, unsignedMax);
  case Encoding::Signed:
    return std::clamp<int64_t>(static_cast<int32_t>(component), -signedMax - 1, signedMax);
  case Encoding::Real:
    break;
  }
  return type.bytes == sizeof(float) ? component : cl_half_from_float(real, CL_HALF_RTE);
}

} // namespace

size_t pixelBytes(const cl_image_format &format) {
  const ChannelOrder *order = orderOf(format);
  const ChannelType *type = typeOf(format);
  if (!order)
    return 0;
  if (!type)
    return packedPixelBytes(format, *order);
  return allows(order->types, *type) ? order->channels.size() * type->bytes : 0;
}

bool isSupported(const cl_image_format &format, cl_mem_object_type image) {
  const ChannelOrder *order = orderOf(format);
  const ChannelType *type = typeOf(format);
  const bool isFlat = image == CL_MEM_OBJECT_IMAGE2D || image == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  return order && type && order->isSupported && allows(order->types, *type) &&
         (order->order != CL_DEPTH || isFlat);
}

std::vector<cl_image_format> supportedFormats(cl_mem_object_type image) {
  std::vector<cl_image_format> formats;
  for (const ChannelOrder &order : kOrders)
    for (const ChannelType &type : kTypes)
      if (const cl_image_format format{order.order, type.type}; isSupported(format, image))
        formats.push_back(format);
  return formats;
}

Pattern encodePixel(const cl_image_format &format, const void *colour) {
  const DefaultFloatEnvironment environment;
  const ChannelType &type = *typeOf(format);
  std::array<uint32_t, 4> components{};
  const ChannelOrder &order = *orderOf(format);
  std::memcpy(components.data(), colour,
              order.order == CL_DEPTH ? sizeof(float) : sizeof components);
  if (order.types == Types::Unorm8)
    for (uint32_t &component : std::span(components).first(3))
      component = std::bit_cast<uint32_t>(toSrgb(std::bit_cast<float>(component)));
  std::array<std::byte, sizeof components> pixel{};
  size_t filled = 0;
  for (const char channel : order.channels) {
    const int64_t bits = encodeChannel(type, components[std::string_view("rgba").find(channel)]);
    std::memcpy(&pixel[filled], &bits, type.bytes);
    filled += type.bytes;
  }
  return {pixel.data(), filled};
}

} // namespace lanewise
