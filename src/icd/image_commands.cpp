#include "icd/common/commands.h"
#include "icd/common/enqueue.h"
#include "icd/common/image_format.h"
#include "runtime/support/arithmetic.h"

using namespace lanewise;

namespace {

/// A box of an image's pixels, from the origin and region that the host gave.
class Pixels {
public:
  Pixels(Image &image, const size_t *corner, const size_t *region) : image_(image) {
    Extent origin = readTriple(corner);
    Extent pixels = readRegion(region);
    // The API counts the layers of a 1D array in the second place.
    if (image.type() == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
      std::swap(origin[1], origin[2]);
      std::swap(pixels[1], pixels[2]);
    }
    for (int d = 0; d < 3; ++d)
      require(saturatingAdd(origin[d], pixels[d]) <= image.layout().pixels[d], CL_INVALID_VALUE);
    window_ = image.window(origin, pixels);
  }

  const Window &window() const { return window_; }
  const Extent &size() const { return window_.size; }
  Operand operand() const { return {image_, window_.offset, window_.pitches}; }

  /// The same pixels in the host's memory.
  Operand onHost(const void *start, uint64_t rowPitch, uint64_t slicePitch) const {
    if (rowPitch == 0)
      rowPitch = size()[0];
    const uint64_t denseSlice = saturatingMultiply(rowPitch, size()[1]);
    if (slicePitch == 0 || !image_.layout().hasSlices())
      slicePitch = denseSlice;
    require(rowPitch >= size()[0] && slicePitch >= denseSlice, CL_INVALID_VALUE);
    return hostOperand(start, {rowPitch, slicePitch});
  }

  /// The same pixels, without gaps, in a buffer.
  Operand inBuffer(Memory &buffer, uint64_t offset) const {
    require(image_.parent() != &buffer || image_.type() != CL_MEM_OBJECT_IMAGE1D_BUFFER,
            CL_INVALID_MEM_OBJECT);
    return bufferOperand(buffer, offset, volume(size()), {size()[0], size()[0] * size()[1]});
  }

  /// These pixels, cut as `size` is. One side of a copy may have layers for the other's
  /// rows.
  Operand shapedAs(const Extent &size) const {
    Operand shaped = operand();
    if (size != window_.size)
      std::swap(shaped.pitches.row, shaped.pitches.slice);
    return shaped;
  }

private:
  Image &image_;
  Window window_{};
};

} // namespace

Ref<Command> lanewise::copyImage(const Context &context, cl_mem source, cl_mem target,
                                 const size_t *sourceOrigin, const size_t *targetOrigin,
                                 const size_t *region) {
  Image &sourceImage = imageIn(context, source);
  Image &targetImage = imageIn(context, target);
  require(sourceImage.descriptor().format == targetImage.descriptor().format,
          CL_IMAGE_FORMAT_MISMATCH);
  const Pixels from(sourceImage, sourceOrigin, region);
  return copyWithinDevice(Pixels(targetImage, targetOrigin, region).shapedAs(from.size()),
                          from.operand(), from.size());
}

Ref<Command> lanewise::copyImageToBuffer(const Context &context, cl_mem image, cl_mem buffer,
                                         const size_t *origin, const size_t *region,
                                         size_t offset) {
  const Pixels pixels(imageIn(context, image), origin, region);
  return makeCopy(pixels.inBuffer(bufferIn(context, buffer), offset), pixels.operand(),
                  pixels.size());
}

Ref<Command> lanewise::copyBufferToImage(const Context &context, cl_mem buffer, cl_mem image,
                                         size_t offset, const size_t *origin,
                                         const size_t *region) {
  const Pixels pixels(imageIn(context, image), origin, region);
  return makeCopy(pixels.operand(), pixels.inBuffer(bufferIn(context, buffer), offset),
                  pixels.size());
}

Ref<Command> lanewise::fillImage(const Context &context, cl_mem handle, const void *colour,
                                 const size_t *origin, const size_t *region) {
  Image &image = imageIn(context, handle);
  require(colour != nullptr, CL_INVALID_VALUE);
  const Pixels pixels(image, origin, region);
  return makeFill(pixels.operand(), encodePixel(image.layout().format, colour), pixels.size());
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem handle, cl_bool isBlocking,
                          const size_t *origin, const size_t *region, size_t rowPitch,
                          size_t slicePitch, void *host, cl_uint waitCount,
                          const cl_event *waitList, cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    Image &image = imageIn(enqueue.context(), handle);
    checkHostReads(image);
    const Pixels pixels(image, origin, region);
    enqueue.submit(
        CL_COMMAND_READ_IMAGE,
        makeCopy(pixels.onHost(host, rowPitch, slicePitch), pixels.operand(), pixels.size()),
        isBlocking);
  });
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem handle, cl_bool isBlocking,
                           const size_t *origin, const size_t *region, size_t rowPitch,
                           size_t slicePitch, const void *host, cl_uint waitCount,
                           const cl_event *waitList, cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    Image &image = imageIn(enqueue.context(), handle);
    checkHostWrites(image);
    const Pixels pixels(image, origin, region);
    enqueue.submit(
        CL_COMMAND_WRITE_IMAGE,
        makeCopy(pixels.operand(), pixels.onHost(host, rowPitch, slicePitch), pixels.size()),
        isBlocking);
  });
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem source, cl_mem target,
                          const size_t *sourceOrigin, const size_t *targetOrigin,
                          const size_t *region, cl_uint waitCount, const cl_event *waitList,
                          cl_event *event) {
  return enqueueCommand(queue, waitCount, waitList, event, CL_COMMAND_COPY_IMAGE, copyImage, source,
                        target, sourceOrigin, targetOrigin, region);
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer,
                                  const size_t *origin, const size_t *region, size_t offset,
                                  cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  return enqueueCommand(queue, waitCount, waitList, event, CL_COMMAND_COPY_IMAGE_TO_BUFFER,
                        copyImageToBuffer, image, buffer, origin, region, offset);
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image,
                                  size_t offset, const size_t *origin, const size_t *region,
                                  cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  return enqueueCommand(queue, waitCount, waitList, event, CL_COMMAND_COPY_BUFFER_TO_IMAGE,
                        copyBufferToImage, buffer, image, offset, origin, region);
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem handle, const void *colour,
                          const size_t *origin, const size_t *region, cl_uint waitCount,
                          const cl_event *waitList, cl_event *event) {
  return enqueueCommand(queue, waitCount, waitList, event, CL_COMMAND_FILL_IMAGE, fillImage, handle,
                        colour, origin, region);
}

void *clEnqueueMapImage(cl_command_queue queue, cl_mem handle, cl_bool isBlocking,
                        cl_map_flags flags, const size_t *origin, const size_t *region,
                        size_t *rowPitch, size_t *slicePitch, cl_uint waitCount,
                        const cl_event *waitList, cl_event *event, cl_int *status) {
  void *address = nullptr;
  const cl_int error = guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    Image &image = imageIn(enqueue.context(), handle);
    const Window window = Pixels(image, origin, region).window();
    const bool hasSlices = image.layout().hasSlices();
    require(rowPitch && (slicePitch || !hasSlices), CL_INVALID_VALUE);
    address = enqueue.map(CL_COMMAND_MAP_IMAGE, image, window, flags, isBlocking);
    *rowPitch = window.pitches.row;
    if (slicePitch)
      *slicePitch = hasSlices ? window.pitches.slice : 0;
  });
  setStatus(status, error);
  return address;
}
