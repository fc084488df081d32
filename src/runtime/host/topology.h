// How the pool's seats lie on the machine. Seats that share a last-level cache are numbered
// together, and so are the caches of a NUMA node, so a range of seats is a part of the machine.
//
// This reads a few files of sysfs for each cache. hwloc reads several for each CPU, which every
// program would pay for at its start, and its static library needs others besides libc.
#pragma once

#include "runtime/support/cores.h"

#include <span>
#include <string>
#include <vector>

namespace lanewise {

/// The seats that a device may use.
struct SeatRange {
  uint32_t first = 0;
  uint32_t count = 1;

  uint32_t end() const { return first + count; }
  bool operator==(const SeatRange &) const = default;
};

/// The threads of one loop, numbered from zero and spread evenly over some seats.
struct Team {
  SeatRange seats;
  uint32_t size = 1;

  uint32_t seatOf(uint32_t member) const { return seats.first + member * seats.count / size; }
  /// The first member whose seat is not below `seat`.
  uint32_t memberFrom(uint32_t seat) const {
    return ((seat - seats.first) * size + seats.count - 1) / seats.count;
  }
};

enum class AffinityDomain : uint8_t { Node, LastCache };

class Topology {
public:
  /// Reads the part of the machine that is `allowed` from a folder laid out as /sys. Unless there
  /// is a seat for each of its CPUs, others presumably use the rest, and no seat has a place.
  Topology(const std::string &sysfs, const CoreSet &allowed, uint32_t seats);

  /// Some cores are slower than others, so equal shares of work do not end together.
  bool hasUnequalCores() const { return hasUnequalCores_; }
  /// Where the thread in `seat` should stay. Null if anywhere will do.
  const CoreSet *coresOf(uint32_t seat) const;

  /// Of at most `wanted` threads. They lie close together, but share no core while others are free.
  Team teamOf(SeatRange seats, uint64_t wanted) const;
  /// Where to cut members [begin, end) in two: between nodes if they span any, else between caches.
  uint32_t middleOf(const Team &team, uint32_t begin, uint32_t end) const;
  std::vector<SeatRange> partition(SeatRange seats, AffinityDomain kind) const;

  /// Asks that each part of new memory lie on the node whose seats start on that part of a loop.
  void placePages(SeatRange seats, std::span<std::byte> memory) const;

private:
  struct Place {
    uint32_t node;
    CoreSet cores;
    /// Of this place, and of its whole node.
    SeatRange seats;
    SeatRange nodeSeats;

    SeatRange seatsOf(AffinityDomain kind) const {
      return kind == AffinityDomain::Node ? nodeSeats : seats;
    }
  };

  void addNode(const std::string &sysfs, uint32_t node, CoreSet cores);
  const Place &placeOf(uint32_t seat) const;

  /// None, or at least two.
  std::vector<Place> places_;
  uint32_t threadsPerCore_ = 1;
  bool hasUnequalCores_ = false;
};

const Topology &topology();

} // namespace lanewise
