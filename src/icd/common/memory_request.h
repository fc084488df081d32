// The rules for the flags, host pointer and properties of a new memory object.
#pragma once

#include "runtime/memory.h"

namespace lanewise {

inline constexpr cl_mem_flags kKernelAccessFlags =
    CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;

void checkMemoryFlags(cl_mem_flags flags);

/// For an object with storage of its own or the host's.
MemoryRequest readMemoryRequest(cl_mem_flags flags, void *hostPointer,
                                const cl_mem_properties *properties);

/// For a view of `parent`, which inherits what `flags` leave open and may not widen any access.
MemoryRequest readViewRequest(const Memory &parent, cl_mem_flags flags,
                              const cl_mem_properties *properties);

} // namespace lanewise
