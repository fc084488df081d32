// Making and describing images.

#include "icd/common/enqueue.h"
#include "icd/common/image_format.h"
#include "icd/common/info_reply.h"
#include "icd/common/memory_request.h"
#include "runtime/support/arithmetic.h"

#include <algorithm>

using namespace lanewise;

namespace {

Extent readPixels(const cl_image_desc &description) {
  const size_t width = description.image_width;
  const size_t height = description.image_height;
  const size_t layers = description.image_array_size;
  const auto within = [](const Extent &pixels, const Extent &limit) {
    require(volume(pixels) != 0, CL_INVALID_IMAGE_DESCRIPTOR);
    require(std::ranges::equal(pixels, limit, std::less_equal()), CL_INVALID_IMAGE_SIZE);
    return pixels;
  };
  switch (shapeOf(description.image_type)) {
  case ImageShape::Line:
    return within({width, 1, 1}, {kMaxImage2DSide, 1, 1});
  case ImageShape::LineBuffer:
    return within({width, 1, 1}, {kMaxImageBufferPixels, 1, 1});
  case ImageShape::LineArray:
    return within({width, 1, layers}, {kMaxImage2DSide, 1, kMaxImageLayers});
  case ImageShape::Plane:
    return within({width, height, 1}, {kMaxImage2DSide, kMaxImage2DSide, 1});
  case ImageShape::PlaneArray:
    return within({width, height, layers}, {kMaxImage2DSide, kMaxImage2DSide, kMaxImageLayers});
  case ImageShape::Volume:
    return within({width, height, description.image_depth},
                  {kMaxImage3DSide, kMaxImage3DSide, kMaxImage3DSide});
  case ImageShape::None:
    break;
  }
  fail(CL_INVALID_IMAGE_DESCRIPTOR);
}

/// With no gaps between rows or slices.
ImageLayout denseLayout(const cl_image_format *format, const cl_image_desc *description) {
  require(format && pixelBytes(*format) != 0, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  require(description && description->num_mip_levels == 0 && description->num_samples == 0,
          CL_INVALID_IMAGE_DESCRIPTOR);
  const Extent pixels = readPixels(*description);
  const uint64_t rowBytes = pixels[0] * pixelBytes(*format);
  return {description->image_type, *format, pixelBytes(*format), pixels, rowBytes,
          rowBytes * pixels[1]};
}

/// As the pixels lie in the host's memory or in a buffer.
ImageLayout givenLayout(ImageLayout layout, const cl_image_desc &description) {
  if (const size_t pitch = description.image_row_pitch; pitch != 0) {
    require(pitch >= layout.rowPitch && pitch % layout.pixelBytes == 0,
            CL_INVALID_IMAGE_DESCRIPTOR);
    layout.rowPitch = pitch;
    layout.slicePitch = saturatingMultiply(pitch, layout.pixels[1]);
  }
  if (const size_t pitch = description.image_slice_pitch; pitch != 0 && layout.hasSlices()) {
    require(pitch >= layout.slicePitch && pitch % layout.rowPitch == 0,
            CL_INVALID_IMAGE_DESCRIPTOR);
    layout.slicePitch = pitch;
  }
  return layout;
}

Ref<Image> makeView(Memory &parent, MemoryRequest request, const ImageLayout &layout) {
  if (parent.isBuffer()) {
    require(layout.type == CL_MEM_OBJECT_IMAGE1D_BUFFER || layout.type == CL_MEM_OBJECT_IMAGE2D,
            CL_INVALID_IMAGE_DESCRIPTOR);
    require(layout.bytes() <= parent.size(), CL_INVALID_IMAGE_SIZE);
    return make<Image>(parent, std::move(request), layout);
  }
  ImageLayout inherited = static_cast<Image &>(parent).layout();
  require(layout.type == CL_MEM_OBJECT_IMAGE2D && inherited.type == layout.type &&
              inherited.pixels == layout.pixels,
          CL_INVALID_IMAGE_DESCRIPTOR);
  require(inherited.format.image_channel_data_type == layout.format.image_channel_data_type &&
              inherited.pixelBytes == layout.pixelBytes,
          CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  inherited.format = layout.format;
  return make<Image>(parent, std::move(request), inherited);
}

Ref<Image> makeImage(Context &context, const cl_mem_properties *properties, cl_mem_flags flags,
                     const cl_image_format *format, const cl_image_desc *description,
                     void *hostPointer) {
  // This flag means something only when listing formats, but hosts reuse their flags.
  flags &= ~cl_mem_flags{CL_MEM_KERNEL_READ_AND_WRITE};
  checkMemoryFlags(flags);
  const ImageLayout dense = denseLayout(format, description);
  const ImageLayout given = givenLayout(dense, *description);
  require(isSupported(*format, dense.type), CL_IMAGE_FORMAT_NOT_SUPPORTED);

  if (description->buffer || dense.type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    Memory &parent = unwrap<Memory>(description->buffer, CL_INVALID_IMAGE_DESCRIPTOR);
    require(&parent.context() == &context && !parent.isPipe(), CL_INVALID_IMAGE_DESCRIPTOR);
    MemoryRequest request = readViewRequest(parent, flags, properties);
    require(!hostPointer, CL_INVALID_HOST_PTR);
    return makeView(parent, std::move(request), given);
  }

  MemoryRequest request = readMemoryRequest(flags, hostPointer, properties);
  require(hostPointer || (description->image_row_pitch == 0 &&
                          (description->image_slice_pitch == 0 || !dense.hasSlices())),
          CL_INVALID_IMAGE_DESCRIPTOR);
  if ((flags & CL_MEM_USE_HOST_PTR) != 0)
    return make<Image>(context, std::move(request), given);
  require(dense.bytes() <= context.maxAllocationBytes(), CL_MEM_OBJECT_ALLOCATION_FAILURE);
  Ref<Image> image = make<Image>(context, std::move(request), dense);
  if (hostPointer)
    copyFromHost({*image, 0, {dense.rowPitch, dense.slicePitch}},
                 hostOperand(hostPointer, {given.rowPitch, given.slicePitch}),
                 dense.inBytes(dense.pixels));
  return image;
}

/// OpenCL 1.1's calls have no descriptor to blame.
cl_mem createLegacyImage(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                         const cl_image_desc &description, void *hostPointer, cl_int *status) {
  cl_int error = CL_SUCCESS;
  cl_mem image = clCreateImage(context, flags, format, &description, hostPointer, &error);
  setStatus(status, error == CL_INVALID_IMAGE_DESCRIPTOR ? CL_INVALID_IMAGE_SIZE : error);
  return image;
}

} // namespace

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties,
                                   cl_mem_flags flags, const cl_image_format *format,
                                   const cl_image_desc *description, void *hostPointer,
                                   cl_int *status) {
  return create(status, [&] {
    return makeImage(unwrap<Context>(context), properties, flags, format, description, hostPointer);
  });
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                     const cl_image_desc *description, void *hostPointer, cl_int *status) {
  return clCreateImageWithProperties(context, nullptr, flags, format, description, hostPointer,
                                     status);
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                       size_t width, size_t height, size_t rowPitch, void *hostPointer,
                       cl_int *status) {
  const cl_image_desc description{.image_type = CL_MEM_OBJECT_IMAGE2D,
                                  .image_width = width,
                                  .image_height = height,
                                  .image_row_pitch = rowPitch};
  return createLegacyImage(context, flags, format, description, hostPointer, status);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                       size_t width, size_t height, size_t depth, size_t rowPitch,
                       size_t slicePitch, void *hostPointer, cl_int *status) {
  const cl_image_desc description{.image_type = CL_MEM_OBJECT_IMAGE3D,
                                  .image_width = width,
                                  .image_height = height,
                                  .image_depth = depth,
                                  .image_row_pitch = rowPitch,
                                  .image_slice_pitch = slicePitch};
  return createLegacyImage(context, flags, format, description, hostPointer, status);
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                                  cl_uint capacity, cl_image_format *formats, cl_uint *count) {
  return guarded([&] {
    unwrap<Context>(context);
    checkMemoryFlags(flags & ~cl_mem_flags{CL_MEM_KERNEL_READ_AND_WRITE});
    require(shapeOf(type) != ImageShape::None && (capacity != 0 || !formats), CL_INVALID_VALUE);
    const std::vector<cl_image_format> supported = supportedFormats(type);
    if (formats)
      std::copy_n(supported.begin(), std::min<size_t>(capacity, supported.size()), formats);
    if (count)
      *count = supported.size();
  });
}

cl_int clGetImageInfo(cl_mem handle, cl_image_info name, size_t capacity, void *out, size_t *size) {
  const InfoReply reply(capacity, out, size);
  return guarded([&] {
    const Memory &memory = unwrap<Memory>(handle);
    require(memory.isImage(), CL_INVALID_MEM_OBJECT);
    const ImageLayout &layout = static_cast<const Image &>(memory).layout();
    const bool isVolume = layout.type == CL_MEM_OBJECT_IMAGE3D;
    switch (name) {
    case CL_IMAGE_FORMAT:
      return reply.value<cl_image_format>(layout.format);
    case CL_IMAGE_ELEMENT_SIZE:
      return reply.value<size_t>(layout.pixelBytes);
    case CL_IMAGE_ROW_PITCH:
      return reply.value<size_t>(layout.rowPitch);
    case CL_IMAGE_SLICE_PITCH:
      return reply.value<size_t>(layout.hasSlices() ? layout.slicePitch : 0);
    case CL_IMAGE_WIDTH:
      return reply.value<size_t>(layout.pixels[0]);
    case CL_IMAGE_HEIGHT:
      return reply.value<size_t>(layout.hasRows() ? layout.pixels[1] : 0);
    case CL_IMAGE_DEPTH:
      return reply.value<size_t>(isVolume ? layout.pixels[2] : 0);
    case CL_IMAGE_ARRAY_SIZE:
      return reply.value<size_t>(layout.hasSlices() && !isVolume ? layout.pixels[2] : 0);
    case CL_IMAGE_BUFFER:
      return reply.value<cl_mem>(memory.parent());
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES:
      return reply.value<cl_uint>(0);
    default:
      fail(CL_INVALID_VALUE);
    }
  });
}
