#include "runtime/residency.h"

#include "runtime/host/profile.h"

#include <algorithm>
#include <bit>

namespace lanewise {
namespace {

constexpr uint64_t kOnHost = 1;

} // namespace

Residency::Residency(std::span<std::byte> host, bool isDefined)
    : bytes_(host.size()), copies_{{nullptr, host.data()}},
      runs_{{0, isDefined ? kOnHost : 0}, {host.size(), 0}} {}

Residency::~Residency() {
  for (const Copy &copy : std::span(copies_).subspan(1))
    copy.memory->free(copy.start);
}

size_t Residency::numberOf(SeparateMemory *memory) {
  const size_t number = std::ranges::find(copies_, memory, &Copy::memory) - copies_.begin();
  if (number == copies_.size()) {
    copies_.reserve(number + 1);
    copies_.push_back({memory, memory->allocate(bytes_)});
  }
  return number;
}

std::byte *Residency::address(SeparateMemory *memory) {
  const std::lock_guard guard(mutex_);
  return copies_[numberOf(memory)].start;
}

bool Residency::isCurrent(SeparateMemory *memory, uint64_t begin, uint64_t end) {
  const std::unique_lock guard(mutex_, std::try_to_lock);
  if (!guard)
    return false;
  const size_t number = std::ranges::find(copies_, memory, &Copy::memory) - copies_.begin();
  return std::all_of(
      std::prev(runs_.upper_bound(begin)), runs_.lower_bound(end),
      [number](const auto &run) { return run.second == 0 || (run.second >> number & 1) != 0; });
}

Residency::Runs::iterator Residency::splitAt(uint64_t offset) {
  return runs_.try_emplace(offset, std::prev(runs_.upper_bound(offset))->second).first;
}

/// Between two devices, bytes pass through the host.
void Residency::bring(size_t number, Runs::iterator run) {
  auto &[begin, holders] = *run;
  if (holders == 0 || (holders >> number & 1) != 0)
    return;
  const uint64_t bytes = std::next(run)->first - begin;
  const ProfileSpan span("copy", "migrate", "bytes", bytes);
  std::byte *onHost = copies_[0].start + begin;
  if ((holders & kOnHost) == 0) {
    const Copy &source = copies_[std::countr_zero(holders)];
    source.memory->download(onHost, source.start + begin, bytes);
    holders |= kOnHost;
  }
  if (number != 0)
    copies_[number].memory->upload(copies_[number].start + begin, onHost, bytes);
  holders |= Holders{1} << number;
}

void Residency::acquire(SeparateMemory *memory, uint64_t begin, uint64_t end, Use use) {
  const std::lock_guard guard(mutex_);
  const size_t number = numberOf(memory);
  const auto first = splitAt(begin);
  const auto last = splitAt(end);
  for (auto run = first; run != last; ++run) {
    if (use != Use::Overwrite)
      bring(number, run);
    if (use != Use::Read)
      run->second = Holders{1} << number;
  }
  for (auto run = first == runs_.begin() ? std::next(first) : first;
       run->first <= end && run->first != bytes_;)
    run = run->second == std::prev(run)->second ? runs_.erase(run) : std::next(run);
}

} // namespace lanewise
