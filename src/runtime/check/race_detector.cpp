#include "runtime/check/race_detector.h"

namespace lanewise {
namespace {

using Access = RaceDetector::Access;

bool areUnordered(const std::optional<Access> &earlier, const Access &later) {
  return earlier && earlier->item != later.item &&
         (earlier->subGroup != later.subGroup ||
          earlier->subGroupBarriers == later.subGroupBarriers);
}

} // namespace

std::optional<Access> RaceDetector::Cell::read(const Access &access) {
  if (!isAgreed && areUnordered(writer, access))
    return writer;
  if (!readers[0] || readers[0]->item == access.item)
    readers[0] = access;
  else if (!readers[1] || readers[1]->subGroup == readers[0]->subGroup)
    readers[1] = access;
  return std::nullopt;
}

std::optional<Access> RaceDetector::Cell::write(const Access &access, uint64_t written) {
  if (writer && value == written) {
    // From here on any of several work-items may read what it wrote itself.
    isAgreed |= writer->item != access.item;
    return std::nullopt;
  }
  for (const std::optional<Access> &earlier : {writer, readers[0], readers[1]})
    if (areUnordered(earlier, access))
      return earlier;
  writer = access;
  value = written;
  isAgreed = false;
  return std::nullopt;
}

std::optional<Access> RaceDetector::track(uint32_t object, uint64_t offset, uint64_t bytes,
                                          Interval interval, const Access &access,
                                          std::optional<uint64_t> written) {
  if (object >= objects_.size())
    objects_.resize(object + 1);
  Shadow &shadow = objects_[object];
  if ((offset | bytes) % shadow.cellBytes != 0)
    shadow = {.cellBytes = 1};
  const uint64_t end = (offset + bytes) / shadow.cellBytes;
  if (end > shadow.cells.size())
    shadow.cells.resize(end);

  for (uint64_t index = offset / shadow.cellBytes; index < end; ++index) {
    Cell &cell = shadow.cells[index];
    if (cell.interval != interval)
      cell = {.interval = interval};
    if (const std::optional<Access> other =
            written ? cell.write(access, *written) : cell.read(access))
      return other;
  }
  return std::nullopt;
}

} // namespace lanewise
