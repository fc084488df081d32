#include "icd/common/entry.h"
#include "icd/common/extensions.h"
#include "icd/common/info_reply.h"
#include "runtime/scheduler.h"

using namespace lanewise;

namespace {

void checkProperties(cl_command_queue_properties properties, bool mayBeOnDevice) {
  constexpr cl_command_queue_properties kDeviceQueue =
      CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  if (mayBeOnDevice && (properties & kDeviceQueue) == kDeviceQueue)
    properties &= ~(kDeviceQueue | CL_QUEUE_ON_DEVICE_DEFAULT);
  require((properties & ~Queue::kSupportedProperties) == 0, CL_INVALID_VALUE);
}

std::optional<uint64_t> sizeAmong(std::span<const cl_queue_properties> list) {
  for (; list.size() > 1; list = list.subspan(2))
    if (list[0] == CL_QUEUE_SIZE)
      return list[1];
  return std::nullopt;
}

Queue &hostQueue(cl_command_queue handle) {
  Queue &queue = unwrap<Queue>(handle);
  require(!queue.isOnDevice(), CL_INVALID_COMMAND_QUEUE);
  return queue;
}

Ref<Queue> makeQueue(cl_context contextHandle, cl_device_id deviceHandle,
                     cl_command_queue_properties properties, const cl_queue_properties *list) {
  Context &context = unwrap<Context>(contextHandle);
  Device &device = unwrap<Device>(deviceHandle);
  require(context.has(device), CL_INVALID_DEVICE);
  auto copy = readProperties(list, CL_INVALID_VALUE, [&](auto name, auto value) {
    require(name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_SIZE, CL_INVALID_VALUE);
    if (name == CL_QUEUE_PROPERTIES)
      properties = value;
  });
  checkProperties(properties, list != nullptr);
  require((properties & CL_QUEUE_ON_DEVICE) == 0 ||
              hasPipesAndBlocks(*device.capabilities().target),
          CL_INVALID_QUEUE_PROPERTIES);
  if (const std::optional<uint64_t> bytes = sizeAmong(copy))
    require((properties & CL_QUEUE_ON_DEVICE) != 0 && *bytes <= kMaxDeviceQueueBytes,
            CL_INVALID_VALUE);
  const bool isDefault = (properties & CL_QUEUE_ON_DEVICE_DEFAULT) != 0;
  if (Ref<Queue> existing = isDefault ? Queue::defaultOn(context, device) : nullptr)
    return existing;
  Ref<Queue> queue = make<Queue>(context, device, properties, std::move(copy));
  if (isDefault)
    queue->becomeDefault();
  return queue;
}

} // namespace

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *status) {
  return create(status, [&] { return makeQueue(context, device, properties, nullptr); });
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties,
                                                    cl_int *status) {
  return create(status, [&] { return makeQueue(context, device, 0, properties); });
}

cl_int clRetainCommandQueue(cl_command_queue queue) { return retainHandle<Queue>(queue); }

cl_int clReleaseCommandQueue(cl_command_queue queue) { return releaseHandle<Queue>(queue); }

cl_int clGetCommandQueueInfo(cl_command_queue handle, cl_command_queue_info name, size_t capacity,
                             void *out, size_t *size) {
  const InfoReply reply(capacity, out, size);
  return guarded([&] {
    const Queue &queue = unwrap<Queue>(handle);
    switch (name) {
    case CL_QUEUE_CONTEXT:
      return reply.value<cl_context>(&queue.context());
    case CL_QUEUE_DEVICE:
      return reply.value<cl_device_id>(&queue.device());
    case CL_QUEUE_REFERENCE_COUNT:
      return reply.value<cl_uint>(queue.referenceCount());
    case CL_QUEUE_PROPERTIES:
      return reply.value<cl_command_queue_properties>(queue.properties());
    case CL_QUEUE_PROPERTIES_ARRAY:
      return reply.list(queue.propertyList());
    case CL_QUEUE_DEVICE_DEFAULT:
      return reply.value<cl_command_queue>(Queue::defaultOn(queue.context(), queue.device()).get());
    case CL_QUEUE_SIZE:
      require(queue.isOnDevice(), CL_INVALID_COMMAND_QUEUE);
      return reply.value<cl_uint>(
          sizeAmong(queue.propertyList()).value_or(kPreferredDeviceQueueBytes));
    default:
      fail(CL_INVALID_VALUE);
    }
  });
}

cl_int clSetCommandQueueProperty(cl_command_queue handle, cl_command_queue_properties properties,
                                 cl_bool enable, cl_command_queue_properties *previous) {
  return guarded([&] {
    Queue &queue = hostQueue(handle);
    checkProperties(properties, false);
    if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
      finish(queue);
    const cl_command_queue_properties old = queue.properties();
    queue.setProperties(enable != CL_FALSE ? old | properties : old & ~properties);
    if (previous)
      *previous = old;
  });
}

cl_int clSetDefaultDeviceCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue handle) {
  return guarded([&] {
    require(unwrap<Context>(context).has(unwrap<Device>(device)), CL_INVALID_DEVICE);
    require(hasPipesAndBlocks(*unwrap<Device>(device).capabilities().target), CL_INVALID_OPERATION);
    Queue &queue = unwrap<Queue>(handle);
    require(queue.isOnDevice() && &queue.context() == context && &queue.device() == device,
            CL_INVALID_COMMAND_QUEUE);
    queue.becomeDefault();
  });
}

cl_int clFlush(cl_command_queue queue) {
  return guarded([&] { hostQueue(queue); });
}

cl_int clFinish(cl_command_queue handle) {
  return guarded([&] {
    const Ref queue(hostQueue(handle));
    finish(*queue);
    require(!queue->takeUnseenFailure(), CL_OUT_OF_RESOURCES);
  });
}
