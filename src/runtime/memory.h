// Buffers and images. Each has a place in the host's memory, which is where it is mapped, and a
// copy on each device with memory of its own that has used it.
#pragma once

#include "runtime/context.h"
#include "runtime/residency.h"

#include <map>
#include <memory>

namespace lanewise {

/// What the host asked for when it made a memory object.
struct MemoryRequest {
  cl_mem_flags flags = 0;
  void *hostPointer = nullptr;
  std::vector<cl_mem_properties> properties;
  /// The host may ask for its address on the device.
  bool isAddressed = false;
};

/// A box within a memory object.
struct Window {
  uint64_t offset;
  Pitches pitches;
  Extent size;
};

struct Mapping {
  Window window;
  bool isWritable;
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
  bool isPipe() const { return type_ == CL_MEM_OBJECT_PIPE; }
  bool isImage() const { return !isBuffer() && !isPipe(); }
  bool isAddressed() const { return parent_ ? parent_->isAddressed() : request_.isAddressed; }
  cl_mem_flags flags() const { return request_.flags; }
  const std::vector<cl_mem_properties> &properties() const { return request_.properties; }
  Memory *parent() const { return parent_.get(); }
  size_t offset() const { return offset_; }
  /// In `space`, or else in the host's memory. It never changes.
  std::byte *address(SeparateMemory *space = nullptr) const {
    return space ? residency_->address(space) + rootOffset_ : data_;
  }
  size_t size() const { return size_; }
  Window whole() const { return {0, {}, {size_, 1, 1}}; }
  bool usesHostPointer() const { return (flags() & CL_MEM_USE_HOST_PTR) != 0; }
  bool usesSharedMemory() const { return usesSharedMemory_; }
  DestructorCallbacks &destructorCallbacks() { return destructorCallbacks_; }
  /// Expires with the object. Kernels hold this, since an argument keeps nothing alive.
  std::weak_ptr<const void> lifetime() const { return lifetime_; }

  // As Residency's, and only for a context that has separate memory.
  bool isCurrent(SeparateMemory *space, const Window &window) const;
  void acquire(SeparateMemory *space, const Window &window, Use use);

  void addMapping(const Mapping &mapping);
  /// Empty if no mapping starts at `address`.
  std::optional<Mapping> removeMapping(const void *address);
  size_t mappingCount() const;

private:
  Ref<Context> context_;
  Ref<Memory> parent_;
  cl_mem_object_type type_;
  MemoryRequest request_;
  /// In place of `allocation_`, if the host has asked for memory that a device copies fastest.
  std::shared_ptr<std::byte> pinned_;
  Allocation allocation_;
  std::byte *data_;
  /// Shared with all views of the same storage, in which this one starts at `rootOffset_`.
  std::shared_ptr<Residency> residency_;
  size_t rootOffset_ = 0;
  size_t offset_ = 0;
  size_t size_;
  bool usesSharedMemory_;
  std::multimap<const void *, Mapping> mappings_;
  DestructorCallbacks destructorCallbacks_;
  std::shared_ptr<const void> lifetime_ = std::make_shared<char>();
};

} // namespace lanewise
