#include "runtime/host/allocation.h"

#include "runtime/host/machine.h"
#include "runtime/support/arithmetic.h"
#include "runtime/support/error.h"
#include "runtime/support/locks.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include <sys/mman.h>

namespace lanewise {
namespace {

constexpr size_t kHugePageBytes = 2 << 20;
constexpr size_t kSmallestMapping = 1 << 20;
/// Arrays that all start on a huge page would fight for the same cache sets, and a load from one
/// would wait for a store to another. Starts differ by this step, both within and across pages.
constexpr size_t kStaggerBytes = 4096 + 10 * kMemoryAlignment;
constexpr size_t kStaggerSteps = 16;
/// Array libraries free and allocate temporaries all the time, and the system zeroes new pages.
constexpr size_t kMaxSpareBytes = 64 << 20;

/// GPUs forgive a read just outside a buffer, so kernels make them and discard the value. Readable
/// margins let those pass: a few of the largest elements, or for a large buffer a row or so,
/// which is whole pages of any size.
constexpr size_t kSmallMarginBytes = 512;
constexpr size_t kMappedMarginBytes = 64 << 10;

struct Block {
  std::byte *start;
  size_t bytes;
};

/// Freed mappings, the oldest first.
std::vector<Block> &spares() {
  static auto &blocks = *new std::vector<Block>;
  return blocks;
}

void unmap(Block block) {
  munmap(block.start - kMappedMarginBytes, block.bytes + 2 * kMappedMarginBytes);
}

std::byte *takeSpare(size_t bytes) {
  std::vector<Block> &blocks = spares();
  const Guard guard = hold(Lock::Allocations);
  const auto found = std::find_if(blocks.rbegin(), blocks.rend(),
                                  [bytes](const Block &block) { return block.bytes == bytes; });
  if (found == blocks.rend())
    return nullptr;
  std::byte *start = found->start;
  blocks.erase(std::next(found).base());
  return start;
}

void keepSpare(Block freed) {
  std::vector<Block> &blocks = spares();
  const Guard guard = hold(Lock::Allocations);
  size_t total = freed.bytes;
  for (const Block &block : blocks)
    total += block.bytes;
  for (; total > kMaxSpareBytes; blocks.erase(blocks.begin())) {
    total -= blocks.front().bytes;
    unmap(blocks.front());
  }
  blocks.push_back(freed);
}

std::byte *mapHugePages(size_t bytes) {
  const size_t withMargins = bytes + 2 * kMappedMarginBytes;
  void *mapped = mmap(nullptr, withMargins + kHugePageBytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(mapped != MAP_FAILED, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  const auto address = reinterpret_cast<uintptr_t>(mapped) + kMappedMarginBytes;
  const size_t lead = roundUp(address, kHugePageBytes) - address;
  std::byte *start = static_cast<std::byte *>(mapped) + lead + kMappedMarginBytes;
  munmap(mapped, lead);
  munmap(start + bytes + kMappedMarginBytes, kHugePageBytes - lead);
  madvise(start - kMappedMarginBytes, withMargins, MADV_HUGEPAGE);
  return start;
}

} // namespace

Allocation::Allocation(size_t bytes, size_t alignment) : size_(bytes) {
  alignment = std::max(alignment, kMemoryAlignment);
  if (bytes < kSmallestMapping) {
    const size_t margin = roundUp(std::max(kSmallMarginBytes, bytes / 32), alignment);
    block_ = static_cast<std::byte *>(
        std::aligned_alloc(alignment, roundUp(bytes, alignment) + 2 * margin));
    require(block_ != nullptr, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    data_ = block_ + margin;
    return;
  }
  // Past one huge page, the last stays in small pages, so that a 2 MiB buffer does not take 4.
  const size_t mappedBytes =
      std::max(roundUp(bytes + kStaggerSteps * kStaggerBytes, pageBytes()), kHugePageBytes);
  block_ = takeSpare(mappedBytes);
  if (!block_)
    block_ = mapHugePages(mappedBytes);
  mappedBytes_ = mappedBytes;
  static std::atomic<size_t> serial = 0;
  data_ = block_ + roundUp(serial++ % kStaggerSteps * kStaggerBytes, alignment);
}

Allocation::~Allocation() {
  if (mappedBytes_ == 0)
    std::free(block_);
  else if (mappedBytes_ > kMaxSpareBytes ||
           guarded([this] { keepSpare({block_, mappedBytes_}); }) != CL_SUCCESS)
    unmap({block_, mappedBytes_});
}

void Allocation::swap(Allocation &other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  std::swap(block_, other.block_);
  std::swap(mappedBytes_, other.mappedBytes_);
}

} // namespace lanewise
