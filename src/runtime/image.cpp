#include "runtime/image.h"

namespace lanewise {

ImageShape shapeOf(cl_mem_object_type type) {
  switch (type) {
  case CL_MEM_OBJECT_IMAGE1D:
    return ImageShape::Line;
  case CL_MEM_OBJECT_IMAGE1D_BUFFER:
    return ImageShape::LineBuffer;
  case CL_MEM_OBJECT_IMAGE1D_ARRAY:
    return ImageShape::LineArray;
  case CL_MEM_OBJECT_IMAGE2D:
    return ImageShape::Plane;
  case CL_MEM_OBJECT_IMAGE2D_ARRAY:
    return ImageShape::PlaneArray;
  case CL_MEM_OBJECT_IMAGE3D:
    return ImageShape::Volume;
  default:
    return ImageShape::None;
  }
}

bool ImageLayout::hasRows() const { return shapeOf(type) >= ImageShape::Plane; }

bool ImageLayout::hasSlices() const {
  return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || shapeOf(type) > ImageShape::Plane;
}

Image::Image(Context &context, MemoryRequest request, const ImageLayout &layout)
    : Memory(context, layout.type, std::move(request), layout.bytes()), layout_(layout) {}

Image::Image(Memory &parent, MemoryRequest request, const ImageLayout &layout)
    : Memory(parent, layout.type, std::move(request), 0, layout.bytes()), layout_(layout) {}

Window Image::window(const Extent &origin, const Extent &pixels) const {
  return {origin[0] * layout_.pixelBytes + origin[1] * layout_.rowPitch +
              origin[2] * layout_.slicePitch,
          {layout_.rowPitch, layout_.slicePitch},
          layout_.inBytes(pixels)};
}

ImageDescriptor Image::describe() const {
  const bool isVolume = type() == CL_MEM_OBJECT_IMAGE3D;
  const auto slices = static_cast<int>(layout_.pixels[2]);
  return {.format = LANEWISE_IMAGE_FORMAT(layout_.format.image_channel_order,
                                          layout_.format.image_channel_data_type),
          .width = static_cast<int>(layout_.pixels[0]),
          .height = static_cast<int>(layout_.pixels[1]),
          .depth = isVolume ? slices : 1,
          .layers = isVolume ? 1 : slices,
          .pixelBytes = static_cast<unsigned>(layout_.pixelBytes),
          .rowPitch = layout_.rowPitch,
          .slicePitch = layout_.slicePitch,
          .pixels = reinterpret_cast<uintptr_t>(address())};
}

uint64_t Sampler::kernelBits() const {
  // The API and clang list the modes in the same order.
  return (state_.isNormalised != CL_FALSE ? 1 : 0) | (state_.addressing - CL_ADDRESS_NONE) << 1 |
         (state_.filter - CL_FILTER_NEAREST + 1) << 4;
}

} // namespace lanewise
