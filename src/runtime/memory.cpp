#include "runtime/memory.h"

#include "runtime/support/locks.h"

namespace lanewise {

Memory::Memory(Context &context, cl_mem_object_type type, MemoryRequest request, size_t bytes)
    : context_(context), type_(type), request_(std::move(request)),
      allocation_(usesHostPointer() ? Allocation() : Allocation(bytes)),
      data_(usesHostPointer() ? static_cast<std::byte *>(request_.hostPointer)
                              : allocation_.data()),
      size_(bytes), usesSharedMemory_(usesHostPointer() && context.findShared(data_)) {}

Memory::Memory(Memory &parent, cl_mem_object_type type, MemoryRequest request, size_t offset,
               size_t bytes)
    : context_(parent.context_), parent_(parent), type_(type), request_(std::move(request)),
      data_(parent.data_ + offset), offset_(offset), size_(bytes),
      usesSharedMemory_(parent.usesSharedMemory_) {}

Memory::~Memory() { destructorCallbacks_.run(); }

void Memory::addMapping(const void *address) {
  const Guard guard = hold(Lock::Objects);
  mappings_.insert(address);
}

bool Memory::removeMapping(const void *address) {
  const Guard guard = hold(Lock::Objects);
  const auto found = mappings_.find(address);
  if (found == mappings_.end())
    return false;
  mappings_.erase(found);
  return true;
}

size_t Memory::mappingCount() const {
  const Guard guard = hold(Lock::Objects);
  return mappings_.size();
}

} // namespace lanewise
