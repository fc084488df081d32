#pragma once

#include "runtime/device.h"
#include "runtime/host/allocation.h"

#include <map>
#include <optional>
#include <span>
#include <string>

namespace lanewise {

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
  std::byte *allocateShared(size_t bytes, size_t alignment);
  void freeShared(const void *start);
  /// The allocation of shared virtual memory that holds `address`.
  std::optional<std::span<std::byte>> findShared(const void *address) const;

private:
  std::vector<Ref<Device>> devices_;
  std::vector<cl_context_properties> properties_;
  Listener listener_;
  bool hasSeparateMemory_ = false;
  DestructorCallbacks destructorCallbacks_;
  std::map<const void *, Allocation> shared_;
};

} // namespace lanewise
