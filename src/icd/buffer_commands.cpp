#include "icd/enqueue.h"
#include "runtime/support/arithmetic.h"

using namespace lanewise;

namespace {

/// A rectangle as the host describes it, with the default pitches filled in.
struct Rectangle {
  Rectangle(const size_t *corner, const Extent &size, uint64_t givenRowPitch,
            uint64_t givenSlicePitch)
      : rowPitch(givenRowPitch != 0 ? givenRowPitch : size[0]),
        slicePitch(givenSlicePitch != 0 ? givenSlicePitch : saturatingMultiply(size[1], rowPitch)) {
    require(rowPitch >= size[0] && slicePitch >= saturatingMultiply(size[1], rowPitch) &&
                slicePitch % rowPitch == 0,
            CL_INVALID_VALUE);
    const Extent origin = readTriple(corner);
    offset = saturatingAdd(saturatingAdd(origin[0], saturatingMultiply(origin[1], rowPitch)),
                           saturatingMultiply(origin[2], slicePitch));
    reach = Strided{nullptr, rowPitch, slicePitch}.reach(size);
  }

  Operand in(Memory &buffer) const {
    return {{bufferOperand(buffer, offset, reach).box.start, rowPitch, slicePitch}, buffer};
  }

  Operand onHost(const void *start) const {
    Operand operand = hostOperand(start, rowPitch, slicePitch);
    operand.box.start += offset;
    return operand;
  }

  uint64_t rowPitch;
  uint64_t slicePitch;
  uint64_t offset = 0;
  uint64_t reach = 0;
};

void copyWithinDevice(const Enqueue &enqueue, cl_command_type type, const Operand &to,
                      const Operand &from, const Extent &size) {
  require(!boxesOverlap(to.box, from.box, size), CL_MEM_COPY_OVERLAP);
  enqueue.copy(type, to, from, size);
}

} // namespace

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem handle, cl_bool isBlocking, size_t offset,
                           size_t size, void *host, cl_uint waitCount, const cl_event *waitList,
                           cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    Memory &buffer = enqueue.buffer(handle);
    checkHostReads(buffer);
    enqueue.copy(CL_COMMAND_READ_BUFFER, hostOperand(host), bufferOperand(buffer, offset, size),
                 {size, 1, 1}, isBlocking);
  });
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem handle, cl_bool isBlocking,
                            size_t offset, size_t size, const void *host, cl_uint waitCount,
                            const cl_event *waitList, cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    Memory &buffer = enqueue.buffer(handle);
    checkHostWrites(buffer);
    enqueue.copy(CL_COMMAND_WRITE_BUFFER, bufferOperand(buffer, offset, size), hostOperand(host),
                 {size, 1, 1}, isBlocking);
  });
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target,
                           size_t sourceOffset, size_t targetOffset, size_t size, cl_uint waitCount,
                           const cl_event *waitList, cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    const Operand from = bufferOperand(enqueue.buffer(source), sourceOffset, size);
    const Operand to = bufferOperand(enqueue.buffer(target), targetOffset, size);
    copyWithinDevice(enqueue, CL_COMMAND_COPY_BUFFER, to, from, {size, 1, 1});
  });
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem handle, cl_bool isBlocking,
                               const size_t *bufferOrigin, const size_t *hostOrigin,
                               const size_t *region, size_t bufferRowPitch, size_t bufferSlicePitch,
                               size_t hostRowPitch, size_t hostSlicePitch, void *host,
                               cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    Memory &buffer = enqueue.buffer(handle);
    checkHostReads(buffer);
    const Extent size = readRegion(region);
    enqueue.copy(CL_COMMAND_READ_BUFFER_RECT,
                 Rectangle(hostOrigin, size, hostRowPitch, hostSlicePitch).onHost(host),
                 Rectangle(bufferOrigin, size, bufferRowPitch, bufferSlicePitch).in(buffer), size,
                 isBlocking);
  });
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem handle, cl_bool isBlocking,
                                const size_t *bufferOrigin, const size_t *hostOrigin,
                                const size_t *region, size_t bufferRowPitch,
                                size_t bufferSlicePitch, size_t hostRowPitch, size_t hostSlicePitch,
                                const void *host, cl_uint waitCount, const cl_event *waitList,
                                cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    Memory &buffer = enqueue.buffer(handle);
    checkHostWrites(buffer);
    const Extent size = readRegion(region);
    enqueue.copy(CL_COMMAND_WRITE_BUFFER_RECT,
                 Rectangle(bufferOrigin, size, bufferRowPitch, bufferSlicePitch).in(buffer),
                 Rectangle(hostOrigin, size, hostRowPitch, hostSlicePitch).onHost(host), size,
                 isBlocking);
  });
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem source, cl_mem target,
                               const size_t *sourceOrigin, const size_t *targetOrigin,
                               const size_t *region, size_t sourceRowPitch, size_t sourceSlicePitch,
                               size_t targetRowPitch, size_t targetSlicePitch, cl_uint waitCount,
                               const cl_event *waitList, cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    Memory &sourceBuffer = enqueue.buffer(source);
    Memory &targetBuffer = enqueue.buffer(target);
    const Extent size = readRegion(region);
    const Rectangle from(sourceOrigin, size, sourceRowPitch, sourceSlicePitch);
    const Rectangle to(targetOrigin, size, targetRowPitch, targetSlicePitch);
    require(source != target || from.rowPitch == to.rowPitch || from.slicePitch == to.slicePitch,
            CL_INVALID_VALUE);
    copyWithinDevice(enqueue, CL_COMMAND_COPY_BUFFER_RECT, to.in(targetBuffer),
                     from.in(sourceBuffer), size);
  });
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem handle, const void *pattern,
                           size_t patternSize, size_t offset, size_t size, cl_uint waitCount,
                           const cl_event *waitList, cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    const Operand to = bufferOperand(enqueue.buffer(handle), offset, size);
    const Pattern unit = readPattern(pattern, patternSize);
    require(offset % patternSize == 0 && size % patternSize == 0, CL_INVALID_VALUE);
    enqueue.fill(CL_COMMAND_FILL_BUFFER, to, unit, {size, 1, 1});
  });
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem handle, cl_bool isBlocking,
                         cl_map_flags flags, size_t offset, size_t size, cl_uint waitCount,
                         const cl_event *waitList, cl_event *event, cl_int *status) {
  void *address = nullptr;
  const cl_int error = guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    Memory &buffer = enqueue.buffer(handle);
    require(size != 0, CL_INVALID_VALUE);
    void *start = bufferOperand(buffer, offset, size).box.start;
    address = enqueue.map(CL_COMMAND_MAP_BUFFER, buffer, start, flags, isBlocking);
  });
  setStatus(status, error);
  return address;
}
