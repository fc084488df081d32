#include "memory.h"

#include <bit>
#include <cstdlib>
#include <cstring>

namespace {

/// No address of the host's has this bit.
constexpr uint64_t kDeviceBit = uint64_t{1} << 55;
constexpr uint64_t kAlignment = 256;

/// From address to size. Never destroyed, since the driver's threads may outlive main().
std::map<uint64_t, uint64_t> &blocks = *new std::map<uint64_t, uint64_t>;
uint64_t usedBytes = 0;
std::pair<uint64_t, uint64_t> latest;

std::byte *storageOf(uint64_t address) { return std::bit_cast<std::byte *>(address & ~kDeviceBit); }

bool holds(std::pair<uint64_t, uint64_t> block, uint64_t address, uint64_t bytes) {
  return address - block.first < block.second && bytes <= block.second - (address - block.first);
}

} // namespace

uint64_t allocateBlock(uint64_t bytes, bool isVisible) {
  if (bytes == 0 || bytes > kMemoryBytes - usedBytes)
    throw Fault(bytes == 0 ? kInvalidValue : kOutOfMemory,
                "cannot allocate " + std::to_string(bytes) + " bytes");
  void *storage =
      std::aligned_alloc(kAlignment, (bytes + kAlignment - 1) / kAlignment * kAlignment);
  std::memset(storage, 0xCD, std::min<uint64_t>(bytes, 1 << 20));
  const uint64_t address = std::bit_cast<uint64_t>(storage) | (isVisible ? 0 : kDeviceBit);
  blocks[address] = bytes;
  usedBytes += bytes;
  return address;
}

bool freeBlock(uint64_t address) {
  const auto block = blocks.extract(address);
  if (!block)
    return false;
  usedBytes -= block.mapped();
  latest = {};
  std::free(storageOf(address));
  return true;
}

std::byte *reach(uint64_t address, uint64_t bytes) {
  if (!holds(latest, address, bytes)) {
    const auto after = blocks.upper_bound(address);
    if (after == blocks.begin() || !holds(*std::prev(after), address, bytes))
      throw Fault(kIllegalAddress, "an access outside all allocations");
    latest = *std::prev(after);
  }
  return storageOf(address);
}

std::byte *reachAnywhere(uint64_t address, uint64_t bytes) {
  return (address & kDeviceBit) != 0 ? reach(address, bytes) : storageOf(address);
}
