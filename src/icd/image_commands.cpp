#include "icd/enqueue.h"
#include "runtime/image_format.h"
#include "runtime/support/arithmetic.h"

using namespace lanewise;

namespace {

/// A box of an image's pixels, from the origin and region that the host gave.
class Window {
public:
  Window(Image &image, const size_t *corner, const size_t *region) : image_(image) {
    Extent origin = readTriple(corner);
    Extent pixels = readRegion(region);
    // The API counts the layers of a 1D array in the second place.
    if (image.type() == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
      std::swap(origin[1], origin[2]);
      std::swap(pixels[1], pixels[2]);
    }
    for (int d = 0; d < 3; ++d)
      require(saturatingAdd(origin[d], pixels[d]) <= image.layout().pixels[d], CL_INVALID_VALUE);
    box_ = image.at(origin);
    size_ = image.layout().inBytes(pixels);
  }

  const Extent &size() const { return size_; }
  Operand operand() const { return {box_, image_}; }

  /// The same pixels in the host's memory.
  Operand onHost(const void *start, uint64_t rowPitch, uint64_t slicePitch) const {
    if (rowPitch == 0)
      rowPitch = size_[0];
    const uint64_t denseSlice = saturatingMultiply(rowPitch, size_[1]);
    if (slicePitch == 0 || !image_.layout().hasSlices())
      slicePitch = denseSlice;
    require(rowPitch >= size_[0] && slicePitch >= denseSlice, CL_INVALID_VALUE);
    return hostOperand(start, rowPitch, slicePitch);
  }

  /// The same pixels, without gaps, in a buffer.
  Operand inBuffer(Memory &buffer, uint64_t offset) const {
    require(image_.parent() != &buffer || image_.type() != CL_MEM_OBJECT_IMAGE1D_BUFFER,
            CL_INVALID_MEM_OBJECT);
    return {{bufferOperand(buffer, offset, volume(size_)).box.start, size_[0], size_[0] * size_[1]},
            buffer};
  }

  /// This window's pixels, cut as `size` is. One side of a copy may have layers for the other's
  /// rows.
  Operand shapedAs(const Extent &size) const {
    Operand shaped = operand();
    if (size != size_)
      std::swap(shaped.box.rowPitch, shaped.box.slicePitch);
    return shaped;
  }

private:
  Image &image_;
  Strided box_;
  Extent size_{};
};

} // namespace

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem handle, cl_bool isBlocking,
                          const size_t *origin, const size_t *region, size_t rowPitch,
                          size_t slicePitch, void *host, cl_uint waitCount,
                          const cl_event *waitList, cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    Image &image = enqueue.image(handle);
    checkHostReads(image);
    const Window window(image, origin, region);
    enqueue.copy(CL_COMMAND_READ_IMAGE, window.onHost(host, rowPitch, slicePitch), window.operand(),
                 window.size(), isBlocking);
  });
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem handle, cl_bool isBlocking,
                           const size_t *origin, const size_t *region, size_t rowPitch,
                           size_t slicePitch, const void *host, cl_uint waitCount,
                           const cl_event *waitList, cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    Image &image = enqueue.image(handle);
    checkHostWrites(image);
    const Window window(image, origin, region);
    enqueue.copy(CL_COMMAND_WRITE_IMAGE, window.operand(),
                 window.onHost(host, rowPitch, slicePitch), window.size(), isBlocking);
  });
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem source, cl_mem target,
                          const size_t *sourceOrigin, const size_t *targetOrigin,
                          const size_t *region, cl_uint waitCount, const cl_event *waitList,
                          cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    Image &sourceImage = enqueue.image(source);
    Image &targetImage = enqueue.image(target);
    require(sourceImage.descriptor().format == targetImage.descriptor().format,
            CL_IMAGE_FORMAT_MISMATCH);
    const Window from(sourceImage, sourceOrigin, region);
    const Operand to = Window(targetImage, targetOrigin, region).shapedAs(from.size());
    require(!boxesOverlap(to.box, from.operand().box, from.size()), CL_MEM_COPY_OVERLAP);
    enqueue.copy(CL_COMMAND_COPY_IMAGE, to, from.operand(), from.size());
  });
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer,
                                  const size_t *origin, const size_t *region, size_t offset,
                                  cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    const Window window(enqueue.image(image), origin, region);
    enqueue.copy(CL_COMMAND_COPY_IMAGE_TO_BUFFER, window.inBuffer(enqueue.buffer(buffer), offset),
                 window.operand(), window.size());
  });
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image,
                                  size_t offset, const size_t *origin, const size_t *region,
                                  cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    const Window window(enqueue.image(image), origin, region);
    enqueue.copy(CL_COMMAND_COPY_BUFFER_TO_IMAGE, window.operand(),
                 window.inBuffer(enqueue.buffer(buffer), offset), window.size());
  });
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem handle, const void *colour,
                          const size_t *origin, const size_t *region, cl_uint waitCount,
                          const cl_event *waitList, cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    Image &image = enqueue.image(handle);
    require(colour != nullptr, CL_INVALID_VALUE);
    const Window window(image, origin, region);
    enqueue.fill(CL_COMMAND_FILL_IMAGE, window.operand(),
                 encodePixel(image.layout().format, colour), window.size());
  });
}

void *clEnqueueMapImage(cl_command_queue queue, cl_mem handle, cl_bool isBlocking,
                        cl_map_flags flags, const size_t *origin, const size_t *region,
                        size_t *rowPitch, size_t *slicePitch, cl_uint waitCount,
                        const cl_event *waitList, cl_event *event, cl_int *status) {
  void *address = nullptr;
  const cl_int error = guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    Image &image = enqueue.image(handle);
    const Strided box = Window(image, origin, region).operand().box;
    const bool hasSlices = image.layout().hasSlices();
    require(rowPitch && (slicePitch || !hasSlices), CL_INVALID_VALUE);
    address = enqueue.map(CL_COMMAND_MAP_IMAGE, image, box.start, flags, isBlocking);
    *rowPitch = box.rowPitch;
    if (slicePitch)
      *slicePitch = hasSlices ? box.slicePitch : 0;
  });
  setStatus(status, error);
  return address;
}
