// Finds the fastest tuned variant for one key by timing the application's own launches. All
// variants give the same bits, so a launch may run any of them, and none runs twice.
#pragma once

#include "runtime/cpu/variant_store.h"
#include "runtime/support/clock.h"

namespace lanewise {

/// The caller keeps threads apart.
class PlanRace {
public:
  PlanRace(const Variant &quick, VariantKey key) : leader_{&quick}, key_(std::move(key)) {}

  const VariantKey &key() const { return key_; }
  /// The variant that the next launch should run.
  const Variant &next() const;
  /// Takes the variant built for key(), or for a key that record() asked for.
  void enter(const Variant &variant);
  /// Returns a rival to build next, if the kernel has by now run long enough to pay for that.
  std::optional<VariantKey> record(const Variant &variant, Nanoseconds busy, uint64_t items);

private:
  struct Runner {
    const Variant *variant = nullptr;
    /// Interference only ever adds time, so the least counts.
    double leastPerItem = 0;
    unsigned runs = 0;
  };

  void decide();
  /// The leader's key with one change that has not been tried.
  std::optional<VariantKey> takeRivalKey();

  Runner leader_;
  Runner rival_;
  VariantKey key_;
  /// The likeliest last.
  std::vector<uint32_t> untried_;
  bool triesCachedStores_ = false;
  bool triesFlippedPrefetches_ = false;
  bool awaitsBuild_ = true;
  /// The kernel runs for as long as one build took before the next starts.
  Nanoseconds lastBuild_ = 0;
  Nanoseconds sinceBuild_ = 0;
};

} // namespace lanewise
