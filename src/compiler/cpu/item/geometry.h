// How the work-items of a group are laid on loops and lanes.
#pragma once

#include "abi/manifest.h"
#include "abi/variant.h"

#include <array>
#include <optional>

namespace lanewise::cpu {

/// What the three work-item loops count. Lanes always lie along the first.
enum class Traversal : uint8_t {
  /// Local ids.
  Rows,
  /// The linear local id, for rows too short to fill a vector and for sub-groups that span rows.
  Flat,
  /// Like Rows, but a row runs on through neighbouring groups, and its counter is the global id
  /// less the offset. For narrow groups whose work-items do not cooperate.
  Strips,
  /// Global ids less the offset, for a kernel that cannot tell where groups begin and end.
  Fused,
};

/// How many vectors of work-items run together along the first loop and along the second.
struct Tile {
  unsigned columns = 1;
  unsigned rows = 1;
};

struct Geometry {
  Traversal traversal = Traversal::Rows;
  unsigned lanes = 1;
  /// In work-items.
  unsigned widestTile = kFusedRowMultiple;
  /// Has changed places with dimension 0, to be the first loop.
  unsigned laneDimension = 0;
  /// The size of every group, if that is known.
  std::optional<GroupSize> localSize;
  /// What each loop's counter stays below, if that is known.
  std::array<std::optional<uint32_t>, 3> extents;

  /// Memory that each work-item keeps across barriers is indexed by its slot. Slots follow the
  /// loops; if this is set, each row starts at a multiple of it, and so of the lanes.
  std::optional<uint32_t> slotsPerRow() const;
  uint32_t slotCount() const;
  /// A power of two that divides the counter at the start of each row.
  uint32_t rowAlignment() const;
  /// The fewest groups that fill whole vectors.
  uint32_t groupsPerVector() const;
  /// Whether the loop runs from 0 to its extent, rather than over a piece of that.
  bool isWhole(unsigned loop) const;
  /// Also gives the loop of a dimension.
  unsigned dimensionOf(unsigned loop) const;
  /// Drops the lanes that a row of at most `extent` work-items would leave empty.
  void fitLanesTo(std::optional<uint32_t> extent);
  /// Lets the runtime give a fused kernel the host's own groups, in place of tiles that suit lanes.
  void acceptAnyGroups();
};

/// What a kernel's code asks of its geometry.
struct Needs {
  /// They use barriers, collectives or local memory.
  bool itemsCooperate = false;
  /// Other than 0 only for groups of a known size.
  unsigned laneDimension = 0;
};

Geometry chooseGeometry(const KernelManifest &manifest, const VariantKey &key, const Needs &needs);

} // namespace lanewise::cpu
