#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace lanewise {

/// Finds accesses of two work-items to the same local memory, one a write and one not atomic, that
/// nothing orders. Barriers order accesses, and so does a release by the first work-item that an
/// acquire by the second follows, on whatever memory. Plain writes of the value that is there
/// already are no race. One serves one thread.
class RaceDetector {
public:
  struct Access {
    uint32_t site = 0;
    /// The linear local id.
    uint32_t item = kNobody;
    uint32_t subGroup = 0;
    uint32_t subGroupBarriers = 0;
    /// How many releases and acquires came before it. The detector sets this.
    uint32_t time = 0;
  };

  /// The stretch of one group's run between two barriers.
  struct Interval {
    uint64_t group = UINT64_MAX;
    uint32_t barriers = 0;
    bool operator==(const Interval &) const = default;
  };

  /// Comes before each of the other two calls.
  void enter(Interval interval);

  /// Returns an earlier access that races with this one. `role` has bits of AccessRole, and
  /// `written` is a digest of the value of a plain write.
  std::optional<Access> track(uint32_t object, uint64_t offset, uint64_t bytes, Access access,
                              uint32_t role, uint64_t written);

  /// Notes a release or an acquire, after the access has been tracked.
  void synchronise(const Access &access, uint32_t role);

private:
  static constexpr uint32_t kNobody = UINT32_MAX;

  /// Two of the work-items that made one kind of access: whoever comes next differs from one.
  struct Witnesses : std::array<Access, 2> {
    void add(const Access &access);
  };

  struct Cell {
    uint64_t generation = 0;
    /// What all of `writers` wrote; empty if an atomic has changed it since.
    std::optional<uint64_t> value;
    Witnesses readers, writers, atomicReaders, atomicWriters;
  };

  struct Shadow {
    /// Shrinks to 1 at the first access that is not made of whole words.
    uint64_t cellBytes = 4;
    std::vector<Cell> cells;
  };

  struct Synchronisation {
    Access access;
    uint32_t role;
  };

  bool isOrdered(const Access &earlier, const Access &later) const;
  const Access *findRival(std::initializer_list<const Witnesses *> kinds,
                          const Access &access) const;
  const Access *trackCell(Cell &cell, const Access &access, uint32_t role, uint64_t written) const;

  std::vector<Shadow> objects_;
  Interval interval_;
  /// Cells of an earlier generation count as empty.
  uint64_t generation_ = 0;
  std::vector<Synchronisation> history_;
};

} // namespace lanewise
