// Buffers and images. They lie in the host's address space, so mapping one copies nothing.
#pragma once

#include "runtime/context.h"

#include <memory>
#include <set>

namespace lanewise {

/// What the host asked for when it made a memory object.
struct MemoryRequest {
  cl_mem_flags flags = 0;
  void *hostPointer = nullptr;
  std::vector<cl_mem_properties> properties;
};

class Memory : public Object<_cl_mem, ObjectKind::Memory, CL_INVALID_MEM_OBJECT> {
public:
  /// Has storage of its own, unless it uses the host's. Copies nothing into it.
  Memory(Context &context, cl_mem_object_type type, MemoryRequest request, size_t bytes);
  /// A view of part of `parent`.
  Memory(Memory &parent, cl_mem_object_type type, MemoryRequest request, size_t offset,
         size_t bytes);
  ~Memory() override;

  Context &context() const { return *context_; }
  cl_mem_object_type type() const { return type_; }
  bool isBuffer() const { return type_ == CL_MEM_OBJECT_BUFFER; }
  cl_mem_flags flags() const { return request_.flags; }
  const std::vector<cl_mem_properties> &properties() const { return request_.properties; }
  Memory *parent() const { return parent_.get(); }
  size_t offset() const { return offset_; }
  std::byte *data() const { return data_; }
  size_t size() const { return size_; }
  bool usesHostPointer() const { return (flags() & CL_MEM_USE_HOST_PTR) != 0; }
  bool usesSharedMemory() const { return usesSharedMemory_; }
  DestructorCallbacks &destructorCallbacks() { return destructorCallbacks_; }
  /// Expires with the object. Kernels hold this, since an argument keeps nothing alive.
  std::weak_ptr<const void> lifetime() const { return lifetime_; }

  void addMapping(const void *address);
  /// Returns false if no mapping starts at `address`.
  bool removeMapping(const void *address);
  size_t mappingCount() const;

private:
  Ref<Context> context_;
  Ref<Memory> parent_;
  cl_mem_object_type type_;
  MemoryRequest request_;
  Allocation allocation_;
  std::byte *data_;
  size_t offset_ = 0;
  size_t size_;
  bool usesSharedMemory_;
  std::multiset<const void *> mappings_;
  DestructorCallbacks destructorCallbacks_;
  std::shared_ptr<const void> lifetime_ = std::make_shared<char>();
};

} // namespace lanewise
