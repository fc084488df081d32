#include "runtime/cpu/check/race_detector.h"

#include "abi/check.h"

namespace lanewise {
namespace {

using Access = RaceDetector::Access;

/// Past this many releases and acquires we forget all, which can only hide a race.
constexpr size_t kMaxHistory = 1 << 20;

bool isOrderedWithoutAtomics(const Access &earlier, const Access &later) {
  return earlier.item == later.item ||
         (earlier.subGroup == later.subGroup && earlier.subGroupBarriers != later.subGroupBarriers);
}

} // namespace

void RaceDetector::Witnesses::add(const Access &access) {
  if (front().item == kNobody || front().item == access.item)
    front() = access;
  else if (back().item == kNobody || back().subGroup == front().subGroup)
    back() = access;
}

bool RaceDetector::isOrdered(const Access &earlier, const Access &later) const {
  if (earlier.item == kNobody || isOrderedWithoutAtomics(earlier, later))
    return true;
  size_t release = earlier.time;
  while (release < history_.size() && !((history_[release].role & AccessRole::kReleases) &&
                                        isOrderedWithoutAtomics(earlier, history_[release].access)))
    ++release;
  for (size_t acquire = history_.size(); acquire > release + 1; --acquire)
    if (const auto &[access, role] = history_[acquire - 1];
        (role & AccessRole::kAcquires) && isOrderedWithoutAtomics(access, later))
      return true;
  return false;
}

const Access *RaceDetector::findRival(std::initializer_list<const Witnesses *> kinds,
                                      const Access &access) const {
  for (const Witnesses *witnesses : kinds)
    for (const Access &earlier : *witnesses)
      if (!isOrdered(earlier, access))
        return &earlier;
  return nullptr;
}

const Access *RaceDetector::trackCell(Cell &cell, const Access &access, uint32_t role,
                                      uint64_t written) const {
  if (!(role & AccessRole::kWrites)) {
    // Any of several work-items that wrote one value may be reading what it wrote itself.
    const bool isAgreed = cell.writers.back().item != kNobody;
    const Access *rival = isAgreed ? nullptr : findRival({&cell.writers}, access);
    const bool isAtomic = role & AccessRole::kAtomic;
    (isAtomic ? cell.atomicReaders : cell.readers).add(access);
    return rival || isAtomic ? rival : findRival({&cell.atomicWriters}, access);
  }
  if (role & AccessRole::kAtomic) {
    cell.value.reset();
    cell.atomicWriters.add(access);
    return findRival({&cell.writers, &cell.readers}, access);
  }
  if (cell.value == written) {
    if (cell.writers.front().item != access.item)
      cell.writers.add(access);
    return nullptr;
  }
  if (const Access *rival = findRival(
          {&cell.atomicWriters, &cell.writers, &cell.readers, &cell.atomicReaders}, access))
    return rival;
  cell.writers = {};
  cell.writers.add(access);
  cell.value = written;
  return nullptr;
}

void RaceDetector::enter(Interval interval) {
  if (interval == interval_ && history_.size() < kMaxHistory)
    return;
  interval_ = interval;
  ++generation_;
  history_.clear();
}

std::optional<Access> RaceDetector::track(uint32_t object, uint64_t offset, uint64_t bytes,
                                          Access access, uint32_t role, uint64_t written) {
  if (object >= objects_.size())
    objects_.resize(object + 1);
  Shadow &shadow = objects_[object];
  if ((offset | bytes) % shadow.cellBytes != 0)
    shadow = {.cellBytes = 1};
  const uint64_t end = (offset + bytes) / shadow.cellBytes;
  if (end > shadow.cells.size())
    shadow.cells.resize(end);

  access.time = history_.size();
  for (uint64_t index = offset / shadow.cellBytes; index < end; ++index) {
    Cell &cell = shadow.cells[index];
    if (cell.generation != generation_)
      cell = {.generation = generation_};
    if (const Access *rival = trackCell(cell, access, role, written))
      return *rival;
  }
  return std::nullopt;
}

void RaceDetector::synchronise(const Access &access, uint32_t role) {
  if (role & (AccessRole::kReleases | AccessRole::kAcquires))
    history_.push_back({access, role});
}

} // namespace lanewise
