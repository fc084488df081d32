#include "runtime/arguments.h"

#include "runtime/support/arithmetic.h"

#include <algorithm>
#include <cstring>

namespace lanewise {

bool areDisjoint(const KernelManifest &kernel, std::span<const MemoryExtent> extents) {
  for (size_t i = 0; i < extents.size(); ++i) {
    if (!kernel.arguments[i].isWritten || !extents[i].start)
      continue;
    for (size_t j = 0; j < extents.size(); ++j)
      if (j != i && overlap(extents[i].start, extents[i].bytes, extents[j].start, extents[j].bytes))
        return false;
  }
  return true;
}

bool Arguments::areAllSet() const { return std::ranges::all_of(bindings_, &Binding::isSet); }

uint64_t Arguments::localBytes() const {
  uint64_t total = 0;
  for (const Binding &binding : bindings_)
    total = saturatingAdd(total, binding.localBytes);
  return total;
}

void Arguments::setValue(uint32_t index, const void *value) {
  const Argument &argument = kernel_->arguments[index];
  std::memcpy(block_.data() + argument.offset, value, argument.size);
  bindings_[index] = {.isSet = true};
}

void Arguments::setMemory(uint32_t index, Memory *memory, uint64_t offset) {
  setValue(index, &offset);
  if (memory)
    bindings_[index] = {.isSet = true, .memory = memory, .memoryLifetime = memory->lifetime()};
}

void Arguments::setSharedPointer(uint32_t index, const void *address) {
  const auto *start = static_cast<const std::byte *>(address);
  const auto block = address ? context_->shared().find(address) : std::nullopt;
  if (block && block->buffer)
    return setMemory(index, block->buffer, start - block->bytes.data());
  setValue(index, static_cast<const void *>(&address));
  if (address)
    bindings_[index].shared = block ? MemoryExtent{block->bytes.data(), block->bytes.size()}
                                    : MemoryExtent{start, MemoryExtent::kUnknown};
}

void Arguments::setLocalBytes(uint32_t index, uint64_t bytes) {
  bindings_[index] = {.isSet = true, .localBytes = bytes};
}

} // namespace lanewise
