#pragma once

#include "runtime/device.h"
#include "runtime/host/allocation.h"
#include "runtime/host/shared_memory.h"

#include <string>

namespace lanewise {

class Queue;

class Context : public Object<_cl_context, ObjectKind::Context, CL_INVALID_CONTEXT> {
public:
  using Listener = std::function<void(const char *message)>;

  Context(std::vector<Ref<Device>> devices, std::vector<cl_context_properties> properties,
          Listener listener);
  ~Context() override;

  const std::vector<Ref<Device>> &devices() const { return devices_; }
  bool has(const Device &device) const;
  bool hasSeparateMemory() const { return hasSeparateMemory_; }
  /// The most that any of the devices allows.
  uint64_t maxAllocationBytes() const;
  const std::vector<cl_context_properties> &properties() const { return properties_; }
  DestructorCallbacks &destructorCallbacks() { return destructorCallbacks_; }

  /// Tells the host's callback of an error that has no other way to carry its text.
  void report(const std::string &message) const;
  /// Reports `message` and throws `code`.
  [[noreturn]] void refuse(cl_int code, const std::string &message) const;

  /// Host memory for the devices to work in.
  Allocation allocate(size_t bytes, size_t alignment = 1) const;
  /// From `owner`, or else from the first device with memory of its own. Null if ordinary memory
  /// will do.
  std::shared_ptr<std::byte> allocateVisible(SharedBlock::Kind kind, const Device *owner,
                                             size_t bytes) const;
  /// Fills in the block's bytes, and adds it to shared().
  std::byte *allocateShared(SharedBlock block, size_t bytes, size_t alignment);
  SharedMemory &shared() { return shared_; }
  const SharedMemory &shared() const { return shared_; }

private:
  friend class Queue;
  friend class Scheduler;

  std::vector<Ref<Device>> devices_;
  std::vector<cl_context_properties> properties_;
  Listener listener_;
  bool hasSeparateMemory_ = false;
  DestructorCallbacks destructorCallbacks_;
  SharedMemory shared_;
  /// Under Lock::Schedule. Each queue lists itself for as long as it lives.
  std::vector<Queue *> queues_;
};

} // namespace lanewise
