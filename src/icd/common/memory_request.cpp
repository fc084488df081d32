#include "icd/common/memory_request.h"

#include "icd/common/entry.h"

#include <bit>

namespace lanewise {
namespace {

constexpr cl_mem_flags kHostAccessFlags =
    CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags kStorageFlags =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// Of cl_ext_buffer_device_address, which is newer than the oldest headers that we build with.
constexpr cl_mem_properties kAddressProperty = 0x5000;

MemoryRequest withProperties(MemoryRequest request, const cl_mem_properties *properties) {
  request.properties = readProperties(properties, CL_INVALID_PROPERTY, [&](auto name, auto value) {
    if (name == kAddressProperty)
      request.isAddressed = value != CL_FALSE;
    else
      fail(CL_INVALID_PROPERTY);
  });
  return request;
}

} // namespace

void checkMemoryFlags(cl_mem_flags flags) {
  require((flags & ~(kKernelAccessFlags | kHostAccessFlags | kStorageFlags)) == 0 &&
              std::popcount(flags & kKernelAccessFlags) <= 1 &&
              std::popcount(flags & kHostAccessFlags) <= 1 &&
              ((flags & CL_MEM_USE_HOST_PTR) == 0 || std::popcount(flags & kStorageFlags) == 1),
          CL_INVALID_VALUE);
}

MemoryRequest readMemoryRequest(cl_mem_flags flags, void *hostPointer,
                                const cl_mem_properties *properties) {
  checkMemoryFlags(flags);
  const bool needsPointer = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
  require(needsPointer == (hostPointer != nullptr), CL_INVALID_HOST_PTR);
  return withProperties(
      {.flags = flags == 0 ? CL_MEM_READ_WRITE : flags, .hostPointer = hostPointer}, properties);
}

MemoryRequest readViewRequest(const Memory &parent, cl_mem_flags flags,
                              const cl_mem_properties *properties) {
  checkMemoryFlags(flags);
  const cl_mem_flags access = flags & kKernelAccessFlags;
  const cl_mem_flags hostAccess = flags & kHostAccessFlags;
  const cl_mem_flags parentAccess = parent.flags() & kKernelAccessFlags;
  const cl_mem_flags parentHostAccess = parent.flags() & kHostAccessFlags;
  require((flags & kStorageFlags) == 0, CL_INVALID_VALUE);
  require(access == 0 || access == parentAccess || (parentAccess & ~CL_MEM_READ_WRITE) == 0,
          CL_INVALID_VALUE);
  require(hostAccess == 0 || hostAccess == parentHostAccess || parentHostAccess == 0 ||
              hostAccess == CL_MEM_HOST_NO_ACCESS,
          CL_INVALID_VALUE);
  return withProperties({.flags = (access != 0 ? access : parentAccess) |
                                  (hostAccess != 0 ? hostAccess : parentHostAccess) |
                                  (parent.flags() & kStorageFlags)},
                        properties);
}

} // namespace lanewise
