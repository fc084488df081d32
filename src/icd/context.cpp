#include "runtime/context.h"

#include "icd/common/entry.h"
#include "icd/common/info_reply.h"
#include "icd/device.h"

#include <algorithm>

using namespace lanewise;

namespace {

using ErrorCallback = void (*)(const char *, const void *, size_t, void *);

std::vector<cl_context_properties> readContextProperties(const cl_context_properties *list) {
  return readProperties(list, CL_INVALID_PROPERTY, [](auto name, cl_context_properties value) {
    if (name == CL_CONTEXT_PLATFORM)
      require(value == reinterpret_cast<cl_context_properties>(Platform::instance().handle()),
              CL_INVALID_PLATFORM);
    else
      require(name == CL_CONTEXT_INTEROP_USER_SYNC && (value == CL_TRUE || value == CL_FALSE),
              CL_INVALID_PROPERTY);
  });
}

Context::Listener listenerFor(ErrorCallback callback, void *userData) {
  require(callback || !userData, CL_INVALID_VALUE);
  if (!callback)
    return nullptr;
  return [=](const char *message) { callback(message, nullptr, 0, userData); };
}

} // namespace

cl_context clCreateContext(const cl_context_properties *properties, cl_uint deviceCount,
                           const cl_device_id *handles, ErrorCallback callback, void *userData,
                           cl_int *status) {
  return create(status, [&] {
    auto list = readContextProperties(properties);
    std::vector<Ref<Device>> devices;
    for (cl_device_id handle : requiredList(deviceCount, handles))
      if (Device &device = unwrap<Device>(handle);
          std::ranges::count(devices, &device, &Ref<Device>::get) == 0)
        devices.emplace_back(device);
    return make<Context>(std::move(devices), std::move(list), listenerFor(callback, userData));
  });
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                   ErrorCallback callback, void *userData, cl_int *status) {
  return create(status, [&] {
    auto list = readContextProperties(properties);
    Context::Listener listener = listenerFor(callback, userData);
    std::vector<Ref<Device>> devices = devicesOfType(type);
    require(!devices.empty(), CL_DEVICE_NOT_FOUND);
    return make<Context>(std::move(devices), std::move(list), std::move(listener));
  });
}

cl_int clRetainContext(cl_context context) { return retainHandle<Context>(context); }

cl_int clReleaseContext(cl_context context) { return releaseHandle<Context>(context); }

cl_int clGetContextInfo(cl_context handle, cl_context_info name, size_t capacity, void *out,
                        size_t *size) {
  const InfoReply reply(capacity, out, size);
  return guarded([&] {
    const Context &context = unwrap<Context>(handle);
    switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT:
      return reply.value<cl_uint>(context.referenceCount());
    case CL_CONTEXT_NUM_DEVICES:
      return reply.value<cl_uint>(context.devices().size());
    case CL_CONTEXT_DEVICES:
      return reply.list(handlesOf(context.devices()));
    case CL_CONTEXT_PROPERTIES:
      return reply.list(context.properties());
    default:
      fail(CL_INVALID_VALUE);
    }
  });
}

cl_int clSetContextDestructorCallback(cl_context handle, void (*callback)(cl_context, void *),
                                      void *userData) {
  return guarded([&] {
    Context &context = unwrap<Context>(handle);
    require(callback != nullptr, CL_INVALID_VALUE);
    context.destructorCallbacks().add([=] { callback(handle, userData); });
  });
}
