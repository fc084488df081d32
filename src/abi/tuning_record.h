// What the runs so far have shown of a kernel's variants. The cache keeps it.
#pragma once

#include "abi/messages.h"

namespace lanewise {

/// For one family of launches. Times are in nanoseconds, summed over threads.
struct TuningState {
  /// What a launch must show to belong, before anything is learnt from repetition.
  VariantKey special;
  /// What the tuned variants know.
  VariantKey tuned;
  /// The fastest so far; empty for the quick variant.
  std::optional<Schedule> leader;
  std::vector<Rival> untried;
  std::vector<Schedule> tried;
  /// Built, but not yet timed.
  std::optional<Schedule> challenger;
  /// The least that quick code took for an item, until tuned code has been compared with it.
  std::optional<uint64_t> quickPicoseconds;
  /// Running time that has not yet been spent on builds.
  uint64_t credit = 0;
  /// Expected of the next build.
  uint64_t buildTime = 0;
  /// The most that one process has run these launches.
  uint64_t longestRun = 0;
};

using TuningRecord = std::vector<TuningState>;

Bytes encode(const TuningRecord &record);
std::optional<TuningRecord> decodeTuningRecord(const Bytes &bytes);

} // namespace lanewise
