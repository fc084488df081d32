// Making buffers and pipes, and the calls that take any memory object.

#include "icd/common/enqueue.h"
#include "icd/common/extensions.h"
#include "icd/common/info_reply.h"
#include "icd/common/memory_request.h"
#include "runtime/host/pipe.h"
#include "runtime/support/arithmetic.h"

#include <algorithm>

using namespace lanewise;

/// Of cl_ext_buffer_device_address.
constexpr cl_mem_info kDeviceAddressQuery = 0x5001;

cl_mem clCreateBufferWithProperties(cl_context handle, const cl_mem_properties *properties,
                                    cl_mem_flags flags, size_t size, void *hostPointer,
                                    cl_int *status) {
  return create(status, [&] {
    Context &context = unwrap<Context>(handle);
    MemoryRequest request = readMemoryRequest(flags, hostPointer, properties);
    require(size != 0 && size <= context.maxAllocationBytes(), CL_INVALID_BUFFER_SIZE);
    if (const auto shared = hostPointer ? context.shared().find(hostPointer) : std::nullopt)
      require(static_cast<std::byte *>(hostPointer) + size <= std::to_address(shared->bytes.end()),
              CL_INVALID_BUFFER_SIZE);
    require(!request.isAddressed || !context.hasSeparateMemory(), CL_INVALID_PROPERTY);
    Ref<Memory> buffer = make<Memory>(context, CL_MEM_OBJECT_BUFFER, std::move(request), size);
    if ((flags & CL_MEM_COPY_HOST_PTR) != 0)
      copyFromHost({.memory = *buffer}, hostOperand(hostPointer), {size, 1, 1});
    return buffer;
  });
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *hostPointer,
                      cl_int *status) {
  return clCreateBufferWithProperties(context, nullptr, flags, size, hostPointer, status);
}

cl_mem clCreateSubBuffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type,
                         const void *info, cl_int *status) {
  return create(status, [&] {
    Memory &parent = unwrap<Memory>(handle);
    require(parent.isBuffer() && !parent.parent(), CL_INVALID_MEM_OBJECT);
    MemoryRequest request = readViewRequest(parent, flags, nullptr);
    require(type == CL_BUFFER_CREATE_TYPE_REGION && info, CL_INVALID_VALUE);
    const auto [origin, size] = *static_cast<const cl_buffer_region *>(info);
    require(size != 0, CL_INVALID_BUFFER_SIZE);
    require(saturatingAdd(origin, size) <= parent.size(), CL_INVALID_VALUE);
    require(origin % kMemoryAlignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET);
    return make<Memory>(parent, CL_MEM_OBJECT_BUFFER, std::move(request), origin, size);
  });
}

cl_mem clCreatePipe(cl_context handle, cl_mem_flags flags, cl_uint packetBytes, cl_uint capacity,
                    const cl_pipe_properties *properties, cl_int *status) {
  return create(status, [&] {
    constexpr cl_mem_flags kFlags = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;
    Context &context = unwrap<Context>(handle);
    require(std::ranges::any_of(context.devices(),
                                [](const Ref<Device> &device) {
                                  return hasPipesAndBlocks(*device->capabilities().target);
                                }),
            CL_INVALID_OPERATION);
    require((flags & ~kFlags) == 0 && (!properties || *properties == 0), CL_INVALID_VALUE);
    require(packetBytes != 0 && packetBytes <= kMaxPacketBytes && capacity != 0,
            CL_INVALID_PIPE_SIZE);
    const uint64_t bytes = Pipe::bytesFor(packetBytes, capacity);
    require(bytes <= context.maxAllocationBytes(), CL_MEM_OBJECT_ALLOCATION_FAILURE);
    MemoryRequest request{.flags = flags == 0 ? kFlags : flags};
    request.properties.resize(properties ? 1 : 0);
    Ref<Memory> pipe = make<Memory>(context, CL_MEM_OBJECT_PIPE, std::move(request), bytes);
    new (pipe->address()) Pipe(packetBytes, capacity);
    return pipe;
  });
}

cl_int clGetPipeInfo(cl_mem handle, cl_pipe_info name, size_t capacity, void *out, size_t *size) {
  const InfoReply reply(capacity, out, size);
  return guarded([&] {
    const Memory &memory = unwrap<Memory>(handle);
    require(memory.isPipe(), CL_INVALID_MEM_OBJECT);
    const auto &pipe = *reinterpret_cast<const Pipe *>(memory.address());
    if (name == CL_PIPE_PROPERTIES)
      return reply.list(memory.properties());
    require(reply.valueAmong<cl_uint>(name, {{CL_PIPE_PACKET_SIZE, pipe.packetBytes()},
                                             {CL_PIPE_MAX_PACKETS, pipe.capacity()}}),
            CL_INVALID_VALUE);
  });
}

cl_int clRetainMemObject(cl_mem memory) { return retainHandle<Memory>(memory); }

cl_int clReleaseMemObject(cl_mem memory) { return releaseHandle<Memory>(memory); }

cl_int clSetMemObjectDestructorCallback(cl_mem handle, void (*callback)(cl_mem, void *),
                                        void *userData) {
  return guarded([&] {
    Memory &memory = unwrap<Memory>(handle);
    require(callback != nullptr, CL_INVALID_VALUE);
    memory.destructorCallbacks().add([=] { callback(handle, userData); });
  });
}

cl_int clGetMemObjectInfo(cl_mem handle, cl_mem_info name, size_t capacity, void *out,
                          size_t *size) {
  const InfoReply reply(capacity, out, size);
  return guarded([&] {
    const Memory &memory = unwrap<Memory>(handle);
    switch (name) {
    case CL_MEM_TYPE:
      return reply.value<cl_mem_object_type>(memory.type());
    case CL_MEM_FLAGS:
      return reply.value<cl_mem_flags>(memory.flags());
    case CL_MEM_SIZE:
      return reply.value<size_t>(memory.size());
    case CL_MEM_HOST_PTR:
      return reply.value<void *>(memory.usesHostPointer() ? memory.address() : nullptr);
    case CL_MEM_MAP_COUNT:
      return reply.value<cl_uint>(memory.mappingCount());
    case CL_MEM_REFERENCE_COUNT:
      return reply.value<cl_uint>(memory.referenceCount());
    case CL_MEM_CONTEXT:
      return reply.value<cl_context>(&memory.context());
    case CL_MEM_ASSOCIATED_MEMOBJECT:
      return reply.value<cl_mem>(memory.parent());
    case CL_MEM_OFFSET:
      return reply.value<size_t>(memory.offset());
    case CL_MEM_USES_SVM_POINTER:
      return reply.flag(memory.usesSharedMemory());
    case CL_MEM_PROPERTIES:
      return reply.list(memory.properties());
    case kDeviceAddressQuery:
      require(memory.isBuffer() && memory.isAddressed(), CL_INVALID_OPERATION);
      return reply.list(std::vector(memory.context().devices().size(), memory.address()));
    default:
      fail(CL_INVALID_VALUE);
    }
  });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem handle, void *address,
                               cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    Memory &memory = memoryIn(enqueue.context(), handle);
    const std::optional<Mapping> mapping = memory.removeMapping(address);
    require(mapping.has_value(), CL_INVALID_VALUE);
    // A device may have read the bytes since they were mapped. Not an overwrite: the map may have
    // failed.
    enqueue.submit(CL_COMMAND_UNMAP_MEM_OBJECT,
                   mapping->isWritable
                       ? makeMigration({{memory, mapping->window, Use::Update}}, true)
                       : nullptr);
  });
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                  cl_mem_migration_flags flags, cl_uint waitCount,
                                  const cl_event *waitList, cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    const bool isUndefined = (flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0;
    std::vector<Need> needs;
    for (cl_mem object : requiredList(count, objects)) {
      Memory &memory = memoryIn(enqueue.context(), object);
      needs.push_back({memory, memory.whole(), isUndefined ? Use::Overwrite : Use::Read});
    }
    checkMigrationFlags(flags);
    enqueue.submit(CL_COMMAND_MIGRATE_MEM_OBJECTS,
                   makeMigration(std::move(needs), (flags & CL_MIGRATE_MEM_OBJECT_HOST) != 0));
  });
}
