#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace lanewise {

/// Finds accesses of two work-items to the same local memory, one a write, with no barrier between
/// them. Writes of the value that is there already are no race. One serves one thread.
class RaceDetector {
public:
  struct Access {
    uint32_t site = 0;
    /// The linear local id.
    uint32_t item = 0;
    uint32_t subGroup = 0;
    uint32_t subGroupBarriers = 0;
  };

  /// The stretch of one group's run between two barriers.
  struct Interval {
    uint64_t group = UINT64_MAX;
    uint32_t barriers = 0;
    bool operator==(const Interval &) const = default;
  };

  /// Returns an earlier access that races with this one. `written` is a digest of the value, and
  /// empty for a read.
  std::optional<Access> track(uint32_t object, uint64_t offset, uint64_t bytes, Interval interval,
                              const Access &access, std::optional<uint64_t> written);

private:
  struct Cell {
    Interval interval;
    std::optional<Access> writer;
    uint64_t value = 0;
    /// More than one work-item wrote the value.
    bool isAgreed = false;
    /// Whoever writes next differs from at least one of two readers.
    std::array<std::optional<Access>, 2> readers;

    std::optional<Access> read(const Access &access);
    std::optional<Access> write(const Access &access, uint64_t written);
  };

  struct Shadow {
    /// Shrinks to 1 at the first access that is not made of whole words.
    uint64_t cellBytes = 4;
    std::vector<Cell> cells;
  };

  std::vector<Shadow> objects_;
};

} // namespace lanewise
