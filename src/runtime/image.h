#pragma once

#include "abi/image_descriptor.h"
#include "runtime/memory.h"

namespace lanewise {

/// Every kind of image as a box of pixels. The layers of an array, 1D or 2D, are its slices.
struct ImageLayout {
  cl_mem_object_type type;
  cl_image_format format;
  size_t pixelBytes;
  Extent pixels;
  uint64_t rowPitch;
  uint64_t slicePitch;

  bool hasRows() const;
  bool hasSlices() const;
  uint64_t bytes() const { return slicePitch * pixels[2]; }
  Extent inBytes(const Extent &size) const { return {size[0] * pixelBytes, size[1], size[2]}; }
};

/// None for a type that is not an image's.
ImageShape shapeOf(cl_mem_object_type type);

class Image : public Memory {
public:
  Image(Context &context, MemoryRequest request, const ImageLayout &layout);
  /// A view of a buffer or of another image.
  Image(Memory &parent, MemoryRequest request, const ImageLayout &layout);

  const ImageLayout &layout() const { return layout_; }
  /// For the copy in the host's memory.
  const ImageDescriptor &descriptor() const { return descriptor_; }
  Window window(const Extent &origin, const Extent &pixels) const;

private:
  ImageDescriptor describe() const;

  ImageLayout layout_;
  ImageDescriptor descriptor_ = describe();
};

class Sampler : public Object<_cl_sampler, ObjectKind::Sampler, CL_INVALID_SAMPLER> {
public:
  struct State {
    cl_bool isNormalised = CL_TRUE;
    cl_addressing_mode addressing = CL_ADDRESS_CLAMP;
    cl_filter_mode filter = CL_FILTER_NEAREST;
    std::vector<cl_sampler_properties> properties;
  };

  Sampler(Context &context, State state) : context_(context), state_(std::move(state)) {}

  Context &context() const { return *context_; }
  const State &state() const { return state_; }
  /// The CLK_ flags of OpenCL C.
  uint64_t kernelBits() const;

private:
  Ref<Context> context_;
  State state_;
};

} // namespace lanewise
