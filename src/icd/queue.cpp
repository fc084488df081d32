#include "icd/common/entry.h"
#include "icd/common/info_reply.h"
#include "runtime/scheduler.h"

using namespace lanewise;

namespace {

void checkProperties(cl_command_queue_properties properties) {
  constexpr cl_command_queue_properties kOnDevice = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
  constexpr cl_command_queue_properties kDeviceQueue =
      CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  require((properties & ~(Queue::kSupportedProperties | kOnDevice)) == 0, CL_INVALID_VALUE);
  require((properties & kDeviceQueue) != kDeviceQueue, CL_INVALID_QUEUE_PROPERTIES);
  require((properties & kOnDevice) == 0, CL_INVALID_VALUE);
}

Ref<Queue> makeQueue(cl_context contextHandle, cl_device_id deviceHandle,
                     cl_command_queue_properties properties, const cl_queue_properties *list) {
  Context &context = unwrap<Context>(contextHandle);
  Device &device = unwrap<Device>(deviceHandle);
  require(context.has(device), CL_INVALID_DEVICE);
  bool hasSize = false;
  auto copy = readProperties(list, CL_INVALID_VALUE, [&](auto name, auto value) {
    require(name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_SIZE, CL_INVALID_VALUE);
    if (name == CL_QUEUE_PROPERTIES)
      properties = value;
    else
      hasSize = true;
  });
  checkProperties(properties);
  require(!hasSize, CL_INVALID_VALUE);
  return make<Queue>(context, device, properties, std::move(copy));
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
      return reply.value<cl_command_queue>(nullptr);
    case CL_QUEUE_SIZE:
      fail(CL_INVALID_COMMAND_QUEUE);
    default:
      fail(CL_INVALID_VALUE);
    }
  });
}

cl_int clSetCommandQueueProperty(cl_command_queue handle, cl_command_queue_properties properties,
                                 cl_bool enable, cl_command_queue_properties *previous) {
  return guarded([&] {
    Queue &queue = unwrap<Queue>(handle);
    checkProperties(properties);
    if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
      finish(queue);
    const cl_command_queue_properties old = queue.properties();
    queue.setProperties(enable != CL_FALSE ? old | properties : old & ~properties);
    if (previous)
      *previous = old;
  });
}

cl_int clSetDefaultDeviceCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue /*queue*/) {
  return guarded([&] {
    unwrap<Context>(context);
    unwrap<Device>(device);
    fail(CL_INVALID_OPERATION);
  });
}

cl_int clFlush(cl_command_queue queue) {
  return guarded([&] { unwrap<Queue>(queue); });
}

cl_int clFinish(cl_command_queue handle) {
  return guarded([&] {
    const Ref queue(unwrap<Queue>(handle));
    finish(*queue);
    require(!queue->takeUnseenFailure(), CL_OUT_OF_RESOURCES);
  });
}
