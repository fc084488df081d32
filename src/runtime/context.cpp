#include "runtime/context.h"

#include "runtime/host/settings.h"
#include "runtime/support/arithmetic.h"
#include "runtime/support/error.h"

#include <algorithm>
#include <cstdio>

namespace lanewise {

Context::Context(std::vector<Ref<Device>> devices, std::vector<cl_context_properties> properties,
                 Listener listener)
    : devices_(std::move(devices)), properties_(std::move(properties)),
      listener_(std::move(listener)) {
  for (const Ref<Device> &device : devices_)
    hasSeparateMemory_ |= device->backend().separateMemory() != nullptr;
}

Context::~Context() { destructorCallbacks_.run(); }

bool Context::has(const Device &device) const {
  return std::ranges::find(devices_, &device, &Ref<Device>::get) != devices_.end();
}

uint64_t Context::maxAllocationBytes() const {
  uint64_t most = 0;
  for (const Ref<Device> &device : devices_)
    most = std::max(most, device->capabilities().maxAllocationBytes);
  return most;
}

void Context::report(const std::string &message) const {
  if (settings().logsErrors)
    std::fprintf(stderr, "lanewise: %s\n", message.c_str());
  if (listener_)
    listener_(message.c_str());
}

void Context::refuse(cl_int code, const std::string &message) const {
  report(message);
  fail(code);
}

Allocation Context::allocate(size_t bytes, size_t alignment) const {
  Allocation allocation(bytes, alignment);
  // With several devices, each page goes to the node that touches it first.
  if (devices_.size() == 1)
    devices_[0]->backend().claim({allocation.data(), bytes});
  return allocation;
}

std::shared_ptr<std::byte> Context::allocateVisible(SharedBlock::Kind kind, const Device *owner,
                                                    size_t bytes) const {
  for (const Ref<Device> &device : devices_)
    if (SeparateMemory *space = device->backend().separateMemory();
        space && (!owner || owner == device.get()))
      return space->allocateShared(kind, bytes);
  return nullptr;
}

std::byte *Context::allocateShared(SharedBlock block, size_t bytes, size_t alignment) {
  const size_t slack = alignment > kMemoryAlignment ? alignment : 0;
  const bool isOwned = block.kind == SharedBlock::Kind::UnifiedDevice;
  std::shared_ptr<std::byte> storage =
      allocateVisible(block.kind, isOwned ? block.device : nullptr, bytes + slack);
  if (!storage) {
    const auto allocation = std::make_shared<Allocation>(allocate(bytes, alignment));
    storage = {allocation, allocation->data()};
  }
  const auto address = reinterpret_cast<uintptr_t>(storage.get());
  block.bytes = {storage.get() + (roundUp(address, std::max<size_t>(alignment, 1)) - address),
                 bytes};
  shared_.add(block, std::move(storage));
  return block.bytes.data();
}

} // namespace lanewise
