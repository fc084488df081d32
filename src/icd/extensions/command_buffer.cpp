// cl_khr_command_buffer 0.9.8, with mutable dispatch 0.9.5. Khronos has changed these interfaces
// since the oldest headers that we build with, so we declare what we need of them ourselves.

#include "icd/common/commands.h"
#include "icd/common/enqueue.h"
#include "icd/extensions/extensions.h"
#include "icd/extensions/mutable_launch.h"

namespace lanewise {
namespace {

using BufferHandle = _cl_command_buffer_khr *;
using LaunchHandle = _cl_mutable_command_khr *;

constexpr cl_int kInvalidSyncPoints = -1139;
constexpr cl_command_type kReplayType = 0x12A8;
constexpr cl_properties kFlagsProperty = 0x1293;
constexpr cl_properties kAssertsProperty = 0x12B7;
constexpr cl_bitfield kSimultaneousUseFlag = 1;
constexpr cl_bitfield kMutableFlag = 2;
/// printf, and simultaneous use.
constexpr cl_bitfield kCapabilities = 1 | 4;

enum DeviceQuery : uint16_t {
  SupportedQueuesQuery = 0x129A,
  CapabilitiesQuery = 0x12A9,
  RequiredQueuesQuery,
  UpdatableFieldsQuery = 0x12B0,
};

enum Query : uint16_t {
  QueuesQuery = 0x1294,
  QueueCountQuery,
  ReferenceCountQuery,
  StateQuery,
  PropertiesQuery,
  ContextQuery,
};

BufferHandle createBuffer(cl_uint queueCount, const cl_command_queue *queues,
                          const cl_properties *properties, cl_int *status) {
  return create(status, [&] {
    require(queueCount == 1 && queues, CL_INVALID_VALUE);
    Queue &queue = unwrap<Queue>(queues[0]);
    CommandBuffer::Options options;
    options.properties = readProperties(properties, CL_INVALID_VALUE, [&](auto name, auto value) {
      if (name == kFlagsProperty) {
        require((value & ~(kSimultaneousUseFlag | kMutableFlag)) == 0, CL_INVALID_VALUE);
        options.isMutable = (value & kMutableFlag) != 0;
      } else {
        require(name == kAssertsProperty && (value & ~kAssertsNoMoreGroups) == 0, CL_INVALID_VALUE);
        options.needsLocalSizes = value != 0;
      }
    });
    return make<CommandBuffer>(queue, std::move(options));
  });
}

cl_int finaliseBuffer(BufferHandle handle) {
  return guarded([&] { unwrap<CommandBuffer>(handle).finalise(); });
}

cl_int enqueueBuffer(cl_uint queueCount, cl_command_queue *queues, BufferHandle handle,
                     cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  return guarded([&] {
    CommandBuffer &buffer = unwrap<CommandBuffer>(handle);
    require(optionalList(queueCount, queues).size() <= 1, CL_INVALID_VALUE);
    const Enqueue enqueue(queues ? queues[0] : &buffer.queue(), waitCount, waitList, event);
    require(&enqueue.context() == &buffer.queue().context(), CL_INVALID_CONTEXT);
    require(&enqueue.queue().device() == &buffer.queue().device(), CL_INVALID_DEVICE);
    enqueue.submit(kReplayType, buffer.replay());
  });
}

cl_int getBufferInfo(BufferHandle handle, cl_uint name, size_t capacity, void *out, size_t *size) {
  const InfoReply reply(capacity, out, size);
  return guarded([&] {
    const CommandBuffer &buffer = unwrap<CommandBuffer>(handle);
    switch (name) {
    case QueuesQuery:
      return reply.value<cl_command_queue>(&buffer.queue());
    case QueueCountQuery:
      return reply.value<cl_uint>(1);
    case ReferenceCountQuery:
      return reply.value<cl_uint>(buffer.referenceCount());
    case StateQuery:
      return reply.value<cl_uint>(static_cast<cl_uint>(buffer.state()));
    case PropertiesQuery:
      return reply.list(buffer.options().properties);
    case ContextQuery:
      return reply.value<cl_context>(&buffer.queue().context());
    default:
      fail(CL_INVALID_VALUE);
    }
  });
}

/// What all recording calls share. A sync point is one more than its command's position.
cl_int record(BufferHandle handle, cl_command_queue queue, cl_uint waitCount,
              const cl_uint *waitList, cl_uint *syncPoint,
              FunctionRef<uint32_t(CommandBuffer &)> add) {
  return guarded([&] {
    CommandBuffer &buffer = unwrap<CommandBuffer>(handle);
    require(!queue, CL_INVALID_COMMAND_QUEUE);
    require(buffer.state() == CommandBuffer::State::Recording, CL_INVALID_OPERATION);
    for (const cl_uint earlier : optionalList(waitCount, waitList, kInvalidSyncPoints))
      require(earlier != 0 && earlier <= buffer.size(), kInvalidSyncPoints);
    const uint32_t position = add(buffer);
    if (syncPoint)
      *syncPoint = position + 1;
  });
}

template <auto Describe, typename... Parameters>
cl_int recordFixed(BufferHandle handle, cl_command_queue queue, const cl_properties *properties,
                   Parameters... parameters, cl_uint waitCount, const cl_uint *waitList,
                   cl_uint *syncPoint, LaunchHandle *launch) {
  return record(handle, queue, waitCount, waitList, syncPoint, [&](CommandBuffer &buffer) {
    require(!launch && (!properties || properties[0] == 0), CL_INVALID_VALUE);
    return buffer.record(Describe(buffer.queue().context(), parameters...));
  });
}

/// The call that records what `Describe` makes.
template <auto Describe> void *recorderOf() {
  return []<typename... Parameters>(Ref<Command> (*)(const Context &, Parameters...)) {
    cl_int (*call)(BufferHandle, cl_command_queue, const cl_properties *, Parameters..., cl_uint,
                   const cl_uint *, cl_uint *, LaunchHandle *) =
        recordFixed<Describe, Parameters...>;
    return addressOf(call);
  }(Describe);
}

Ref<Command> barrier(const Context & /*context*/) { return make<Command>(); }

cl_int recordKernel(BufferHandle handle, cl_command_queue queue, const cl_properties *properties,
                    cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                    const size_t *global, const size_t *local, cl_uint waitCount,
                    const cl_uint *waitList, cl_uint *syncPoint, LaunchHandle *launch) {
  return record(handle, queue, waitCount, waitList, syncPoint, [&](CommandBuffer &buffer) {
    return recordLaunch(buffer, properties, kernel, readRange(dimensions, offset, global, local),
                        launch);
  });
}

} // namespace

void *findCommandBufferCall(std::string_view name) {
  return findCall(name, {{"clCreateCommandBufferKHR", addressOf(createBuffer)},
                         {"clRetainCommandBufferKHR",
                          addressOf(retainHandle<CommandBuffer, _cl_command_buffer_khr>)},
                         {"clReleaseCommandBufferKHR",
                          addressOf(releaseHandle<CommandBuffer, _cl_command_buffer_khr>)},
                         {"clFinalizeCommandBufferKHR", addressOf(finaliseBuffer)},
                         {"clEnqueueCommandBufferKHR", addressOf(enqueueBuffer)},
                         {"clGetCommandBufferInfoKHR", addressOf(getBufferInfo)},
                         {"clCommandBarrierWithWaitListKHR", recorderOf<barrier>()},
                         {"clCommandCopyBufferKHR", recorderOf<copyBuffer>()},
                         {"clCommandCopyBufferRectKHR", recorderOf<copyBufferRect>()},
                         {"clCommandCopyBufferToImageKHR", recorderOf<copyBufferToImage>()},
                         {"clCommandCopyImageKHR", recorderOf<copyImage>()},
                         {"clCommandCopyImageToBufferKHR", recorderOf<copyImageToBuffer>()},
                         {"clCommandFillBufferKHR", recorderOf<fillBuffer>()},
                         {"clCommandFillImageKHR", recorderOf<fillImage>()},
                         {"clCommandSVMMemcpyKHR", recorderOf<copyShared>()},
                         {"clCommandSVMMemFillKHR", recorderOf<fillShared>()},
                         {"clCommandNDRangeKernelKHR", addressOf(recordKernel)},
                         {"clUpdateMutableCommandsKHR", addressOf(updateMutableCommands)},
                         {"clGetMutableCommandInfoKHR", addressOf(getMutableCommandInfo)}});
}

bool describeCommandBuffers(cl_device_info name, const InfoReply &reply) {
  return reply.valueAmong<cl_bitfield>(name, {{CapabilitiesQuery, kCapabilities},
                                              {SupportedQueuesQuery, Queue::kSupportedProperties},
                                              {RequiredQueuesQuery, 0},
                                              {UpdatableFieldsQuery, kAllUpdatableFields}});
}

} // namespace lanewise
