// A variant is one kernel compiled for the CPU under the facts that a launch has shown to hold.
#pragma once

#include "abi/check.h"
#include "abi/manifest.h"
#include "abi/remark.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace lanewise {

/// A buffer up to this size fits in registers, if it is aligned to kTableAlignment.
inline constexpr uint64_t kMostTableBytes = 256;
inline constexpr uint64_t kTableAlignment = 4;

/// A known integer or sampler argument, or the format of an image argument. For a buffer, its size
/// if it fits in registers, and else 0.
struct KnownArgument {
  uint32_t index = 0;
  uint64_t bits = 0;
  bool operator==(const KnownArgument &) const = default;
};

enum class Effort : uint8_t {
  /// Vector code that is quick to compile.
  Quick,
  /// Adds unrolling, register tiling and unmasked paths, for kernels whose run time pays for them.
  Tuned,
};

/// How much memory a launch touches. This changes only hints, never results.
enum class Footprint : uint8_t {
  Small,
  /// More than a core's own caches hold.
  Large,
  /// More than a core's last-level cache holds.
  Huge,
};

/// Memory objects below this size let offsets within them be computed in 32 bits.
inline constexpr uint64_t kSmallBufferBytes = 1 << 30;
inline constexpr uint64_t kSmallIdLimit = 1 << 30;
/// The widest tile of vectors, in work-items.
inline constexpr uint32_t kFusedRowMultiple = 128;
/// The longest row of a group whose size the runtime picks.
inline constexpr uint32_t kMostFusedRowItems = 4096;

/// The cost model's choice.
inline constexpr uint32_t kModelPlan = 0;
/// One work-item at a time, unless the kernel uses sub-groups.
inline constexpr uint32_t kScalarPlan = 1;
/// From here on, each plan is a tile of vectors, which only tuned code has.
inline constexpr uint32_t kFirstTilePlan = 2;
inline constexpr uint32_t kPlanCount = 18;

/// The compiler's choices, as against the launch's facts. The runtime only compares schedules.
struct Schedule {
  /// How work-items are laid on lanes.
  uint32_t plan = kModelPlan;
  /// Prefetches just those streams that are otherwise left to the CPU.
  bool flipsPrefetches = false;
  /// Even for a huge footprint.
  bool cachesStores = false;
  bool operator==(const Schedule &) const = default;
};

/// A tuned variant that may beat the one that proposes it.
struct Rival {
  Schedule schedule;
  /// The share of a kernel's running time that is worth spending on the build, in hundredths.
  uint32_t promise = 0;
};

/// The default of each field assumes nothing. All variants of a kernel give identical bits.
struct VariantKey {
  /// Work-items on one vector: 1, 2, 4, 8 or 16. See also KernelManifest::subGroupItems().
  uint32_t lanes = 1;
  Effort effort = Effort::Quick;
  /// The size of every group, so set only for uniform groups. Unset if groups are not observed.
  std::optional<GroupSize> localSize;
  std::optional<GroupSize> globalSize;
  /// If groups are not observed, the runtime picks local sizes freely, of any volume. In dimension
  /// 0 it picks the whole global size or a multiple of this, a power of two up to
  /// kFusedRowMultiple.
  uint32_t rowMultiple = kFusedRowMultiple;
  bool zeroOffset = false;
  /// Offset plus global size is at most kSmallIdLimit in each dimension.
  bool smallIds = false;
  /// On a GPU: every group is whole, and if `localSize` is not set, of any size.
  bool uniformGroups = false;
  /// On a GPU: the range has more groups than one launch can.
  bool isSplit = false;
  /// All memory that the kernel can reach lies in objects smaller than kSmallBufferBytes.
  bool smallBuffers = false;
  /// No buffer or image argument that is written overlaps another argument.
  bool disjointBuffers = false;
  std::vector<KnownArgument> knownArguments;
  Footprint footprint = Footprint::Small;
  Schedule schedule;
  /// Asks for VariantInfo::remarks. The code is the same either way.
  bool explain = false;
  CheckLevel check = CheckLevel::Off;
  /// These need no check. In ascending order, numbered as RangeProgram::margins.
  std::vector<uint32_t> safeAccesses;
  bool operator==(const VariantKey &) const = default;
};

/// What most launches that run for long are given.
inline VariantKey typicalKey(const KernelManifest &kernel, uint32_t lanes) {
  return {.lanes = lanes,
          .effort = Effort::Tuned,
          .localSize = kernel.observesGroups ? kernel.attributes.requiredGroupSize : std::nullopt,
          .zeroOffset = true,
          .smallIds = true,
          .smallBuffers = true,
          .disjointBuffers = true};
}

/// What decides how much work a launch is.
enum class WorkSource : uint8_t {
  ItemCount,
  /// Also its range, and VariantInfo::workArguments.
  Launch,
  /// Also what it finds in memory, so that no earlier launch tells.
  Memory,
};

struct VariantInfo {
  /// Local variables, private arrays and values kept across barriers, for one thread.
  uint64_t scratchBytes = 0;
  /// If not 0, the kernel does not observe groups, and suits any that are long in this dimension.
  uint32_t laneDimension = 0;
  /// Narrow groups share vectors, so a shorter run of groups than this leaves lanes empty.
  uint32_t groupsPerVector = 1;
  /// The kernel does not observe groups, and its code is scalar, so it needs no multiple of lanes.
  bool acceptsAnyRows = false;
  /// The likeliest first.
  std::vector<Rival> rivals;
  /// Worth making known: integers that set a trip count, stride or divisor, and buffers that may be
  /// tables.
  std::vector<uint32_t> decisiveArguments;
  /// A group may wait for another. The runtime must then keep the host's groups, and run them in
  /// order.
  bool mayWait = false;
  WorkSource workSource = WorkSource::Memory;
  std::vector<uint32_t> workArguments;
  /// Processor time.
  uint64_t compileNanoseconds = 0;
  /// In any order, with repeats.
  std::vector<Remark> remarks;
  CheckTable checks;
};

} // namespace lanewise
