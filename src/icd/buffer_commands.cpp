#include "icd/common/commands.h"
#include "icd/common/enqueue.h"
#include "runtime/support/arithmetic.h"

using namespace lanewise;

namespace {

/// A rectangle as the host describes it, with the default pitches filled in.
struct Rectangle {
  Rectangle(const size_t *corner, const Extent &size, uint64_t rowPitch, uint64_t slicePitch) {
    pitches.row = rowPitch != 0 ? rowPitch : size[0];
    const uint64_t denseSlice = saturatingMultiply(size[1], pitches.row);
    pitches.slice = slicePitch != 0 ? slicePitch : denseSlice;
    require(pitches.row >= size[0] && pitches.slice >= denseSlice &&
                pitches.slice % pitches.row == 0,
            CL_INVALID_VALUE);
    const Extent origin = readTriple(corner);
    offset = saturatingAdd(saturatingAdd(origin[0], saturatingMultiply(origin[1], pitches.row)),
                           saturatingMultiply(origin[2], pitches.slice));
    reach = pitches.reach(size);
  }

  Operand in(Memory &buffer) const { return bufferOperand(buffer, offset, reach, pitches); }

  Operand onHost(const void *start) const {
    Operand operand = hostOperand(start, pitches);
    operand.offset += offset;
    return operand;
  }

  Pitches pitches;
  uint64_t offset = 0;
  uint64_t reach = 0;
};

} // namespace

Ref<Command> lanewise::copyBuffer(const Context &context, cl_mem source, cl_mem target,
                                  size_t sourceOffset, size_t targetOffset, size_t size) {
  Operand from = bufferOperand(bufferIn(context, source), sourceOffset, size);
  Operand to = bufferOperand(bufferIn(context, target), targetOffset, size);
  return copyWithinDevice(std::move(to), std::move(from), {size, 1, 1});
}

Ref<Command> lanewise::copyBufferRect(const Context &context, cl_mem source, cl_mem target,
                                      const size_t *sourceOrigin, const size_t *targetOrigin,
                                      const size_t *region, size_t sourceRowPitch,
                                      size_t sourceSlicePitch, size_t targetRowPitch,
                                      size_t targetSlicePitch) {
  Memory &sourceBuffer = bufferIn(context, source);
  Memory &targetBuffer = bufferIn(context, target);
  const Extent size = readRegion(region);
  const Rectangle from(sourceOrigin, size, sourceRowPitch, sourceSlicePitch);
  const Rectangle to(targetOrigin, size, targetRowPitch, targetSlicePitch);
  require(source != target || from.pitches.row == to.pitches.row ||
              from.pitches.slice == to.pitches.slice,
          CL_INVALID_VALUE);
  return copyWithinDevice(to.in(targetBuffer), from.in(sourceBuffer), size);
}

Ref<Command> lanewise::fillBuffer(const Context &context, cl_mem buffer, const void *pattern,
                                  size_t patternSize, size_t offset, size_t size) {
  Operand to = bufferOperand(bufferIn(context, buffer), offset, size);
  const Pattern unit = readPattern(pattern, patternSize);
  require(offset % patternSize == 0 && size % patternSize == 0, CL_INVALID_VALUE);
  return makeFill(std::move(to), unit, {size, 1, 1});
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem handle, cl_bool isBlocking, size_t offset,
                           size_t size, void *host, cl_uint waitCount, const cl_event *waitList,
                           cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    Memory &buffer = bufferIn(enqueue.context(), handle);
    checkHostReads(buffer);
    enqueue.submit(CL_COMMAND_READ_BUFFER,
                   makeCopy(hostOperand(host), bufferOperand(buffer, offset, size), {size, 1, 1}),
                   isBlocking);
  });
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem handle, cl_bool isBlocking,
                            size_t offset, size_t size, const void *host, cl_uint waitCount,
                            const cl_event *waitList, cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    Memory &buffer = bufferIn(enqueue.context(), handle);
    checkHostWrites(buffer);
    enqueue.submit(CL_COMMAND_WRITE_BUFFER,
                   makeCopy(bufferOperand(buffer, offset, size), hostOperand(host), {size, 1, 1}),
                   isBlocking);
  });
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target,
                           size_t sourceOffset, size_t targetOffset, size_t size, cl_uint waitCount,
                           const cl_event *waitList, cl_event *event) {
  return enqueueCommand(queue, waitCount, waitList, event, CL_COMMAND_COPY_BUFFER, copyBuffer,
                        source, target, sourceOffset, targetOffset, size);
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem handle, cl_bool isBlocking,
                               const size_t *bufferOrigin, const size_t *hostOrigin,
                               const size_t *region, size_t bufferRowPitch, size_t bufferSlicePitch,
                               size_t hostRowPitch, size_t hostSlicePitch, void *host,
                               cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    Memory &buffer = bufferIn(enqueue.context(), handle);
    checkHostReads(buffer);
    const Extent size = readRegion(region);
    enqueue.submit(
        CL_COMMAND_READ_BUFFER_RECT,
        makeCopy(Rectangle(hostOrigin, size, hostRowPitch, hostSlicePitch).onHost(host),
                 Rectangle(bufferOrigin, size, bufferRowPitch, bufferSlicePitch).in(buffer), size),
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
    Memory &buffer = bufferIn(enqueue.context(), handle);
    checkHostWrites(buffer);
    const Extent size = readRegion(region);
    enqueue.submit(
        CL_COMMAND_WRITE_BUFFER_RECT,
        makeCopy(Rectangle(bufferOrigin, size, bufferRowPitch, bufferSlicePitch).in(buffer),
                 Rectangle(hostOrigin, size, hostRowPitch, hostSlicePitch).onHost(host), size),
        isBlocking);
  });
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem source, cl_mem target,
                               const size_t *sourceOrigin, const size_t *targetOrigin,
                               const size_t *region, size_t sourceRowPitch, size_t sourceSlicePitch,
                               size_t targetRowPitch, size_t targetSlicePitch, cl_uint waitCount,
                               const cl_event *waitList, cl_event *event) {
  return enqueueCommand(queue, waitCount, waitList, event, CL_COMMAND_COPY_BUFFER_RECT,
                        copyBufferRect, source, target, sourceOrigin, targetOrigin, region,
                        sourceRowPitch, sourceSlicePitch, targetRowPitch, targetSlicePitch);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem handle, const void *pattern,
                           size_t patternSize, size_t offset, size_t size, cl_uint waitCount,
                           const cl_event *waitList, cl_event *event) {
  return enqueueCommand(queue, waitCount, waitList, event, CL_COMMAND_FILL_BUFFER, fillBuffer,
                        handle, pattern, patternSize, offset, size);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem handle, cl_bool isBlocking,
                         cl_map_flags flags, size_t offset, size_t size, cl_uint waitCount,
                         const cl_event *waitList, cl_event *event, cl_int *status) {
  void *address = nullptr;
  const cl_int error = guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    Memory &buffer = bufferIn(enqueue.context(), handle);
    require(size != 0 && saturatingAdd(offset, size) <= buffer.size(), CL_INVALID_VALUE);
    address =
        enqueue.map(CL_COMMAND_MAP_BUFFER, buffer, {offset, {}, {size, 1, 1}}, flags, isBlocking);
  });
  setStatus(status, error);
  return address;
}
