// Checked mode: how instrumented code learns the bounds of its arguments, and reports to the
// runtime.
#pragma once

#include "abi/manifest.h"
#include "abi/range_program.h"

#include <cstdint>
#include <string>
#include <vector>

namespace lanewise {

enum class CheckLevel : uint8_t {
  Off,
  /// Bounds, null pointers, read-only buffers and divergent barriers.
  Accesses,
  /// Also races on local memory.
  Races,
};

/// A place in the source at which something is checked.
struct CheckSite {
  enum class Kind : uint8_t { Read, Write, Atomic, Barrier };
  Kind kind = Kind::Read;
  /// Empty and zero if the program has no line table.
  std::string file;
  uint32_t line = 0;
};

/// An array or other variable that checked pointers may point into.
struct CheckedVariable {
  std::string name;
  AddressSpace addressSpace = AddressSpace::Private;
  uint64_t bytes = 0;
};

/// Gives meaning to the numbers in a variant's reports. Objects are numbered with the kernel's
/// arguments first, then these variables.
struct CheckTable {
  std::vector<CheckSite> sites;
  std::vector<CheckedVariable> variables;
  /// Only in quick variants.
  RangeProgram ranges;
};

/// The object of a pointer that was not traced to any. Its offsets are addresses.
inline constexpr uint32_t kUnknownObject = 0xffffffff;

/// Objects from this number on are the entries of CheckState::allocations.
inline constexpr uint32_t kFirstAllocation = 0x80000000;

/// The memory that an argument may reach. Zero bytes are readable through a null pointer.
struct ArgumentBounds {
  /// Zero if the extent is unknown, or the memory is local.
  uint64_t start;
  /// How far into that memory the argument points.
  uint64_t offset;
  uint64_t readableBytes;
  uint64_t writableBytes;
};

/// The bits that say what part an access plays in race detection.
struct AccessRole {
  static constexpr uint32_t kWrites = 1;
  /// It races only with accesses that are not atomic.
  static constexpr uint32_t kAtomic = 2;
  /// What a work-item did before it releases precedes what another does after a later acquire.
  static constexpr uint32_t kReleases = 4;
  static constexpr uint32_t kAcquires = 8;
};

/// One for each checked launch. Compiled code calls the functions from any thread; x, y and z are
/// the work-item's global id.
struct CheckState {
  /// An access that was not made, or a barrier that part of the group did not reach.
  void (*reportFault)(CheckState *state, uint32_t site, uint32_t object, uint64_t offset,
                      uint64_t bytes, uint64_t x, uint64_t y, uint64_t z);
  /// At CheckLevel::Races, for accesses that may be to local memory or that order others. `value`
  /// is a digest of what is written. The work-item has passed `barriers` work-group barriers and
  /// `subGroupBarriers` sub-group ones. `role` has bits of AccessRole.
  void (*trackLocalAccess)(CheckState *state, uint32_t site, uint32_t object, uint64_t offset,
                           uint64_t bytes, uint64_t x, uint64_t y, uint64_t z, uint64_t value,
                           uint32_t barriers, uint32_t subGroupBarriers, uint32_t role);
  /// The entry of `allocations` that holds the address, or ends at it.
  uint32_t (*findAllocation)(const CheckState *state, uint64_t address);
  /// One entry for each argument.
  const ArgumentBounds *bounds;
  /// Of shared memory. The first entry has no bytes, and is found for any other address.
  const ArgumentBounds *allocations;
  /// Differs from that of recent launches.
  uint32_t launchNumber;
  /// Set by the first fault. Loops that wait on memory end when they see it.
  uint32_t hasFailed;
};

} // namespace lanewise
