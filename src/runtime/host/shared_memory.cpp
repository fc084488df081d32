#include "runtime/host/shared_memory.h"

#include "runtime/support/arithmetic.h"
#include "runtime/support/locks.h"

namespace lanewise {

void SharedMemory::add(const SharedBlock &block, std::shared_ptr<std::byte> storage) {
  decltype(entries_) single;
  single.emplace(block.bytes.data(), Entry{block, std::move(storage)});
  const Guard guard = hold(Lock::Objects);
  entries_.merge(single);
}

void SharedMemory::remove(const void *start) {
  Guard guard = hold(Lock::Objects);
  const auto node = entries_.extract(start);
  guard.unlock();
}

std::optional<SharedBlock> SharedMemory::find(const void *address) const {
  const Guard guard = hold(Lock::Objects);
  const auto after = entries_.upper_bound(address);
  if (after == entries_.begin())
    return std::nullopt;
  const SharedBlock &block = std::prev(after)->second.block;
  if (!overlap(address, 1, block.bytes.data(), block.bytes.size()))
    return std::nullopt;
  return block;
}

std::vector<std::span<std::byte>> SharedMemory::all() const {
  std::vector<std::span<std::byte>> blocks;
  const Guard guard = hold(Lock::Objects);
  blocks.reserve(entries_.size());
  for (const auto &[start, entry] : entries_)
    blocks.push_back(entry.block.bytes);
  return blocks;
}

} // namespace lanewise
