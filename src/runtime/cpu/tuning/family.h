// The search for the fastest variant for launches that have the same facts.
//
// A build takes a core from the launches, so it must be earned. Running time is credit, of which
// the compiler's promise for a rival says how much may be spent. Time that an earlier process has
// already run earns next to nothing: what did not pay then will not pay now. Nor does a kernel's
// first launch until a second follows, since many run only once.
#pragma once

#include "abi/tuning_record.h"
#include "runtime/cpu/tuning/duel.h"
#include "runtime/cpu/tuning/variant_store.h"

namespace lanewise {

/// One launch, or one phase of a long one.
struct Sample {
  const Variant &variant;
  Nanoseconds busy;
  uint64_t items;
  /// Of the whole launch.
  uint64_t launchItems;
  /// What the rest of the launch is expected to take.
  Nanoseconds busyToCome = 0;
  /// A compiler was competing for the cores.
  bool isDisturbed = false;
};

/// The caller keeps threads apart.
class Family {
public:
  explicit Family(TuningState state) : state_(std::move(state)) {}

  /// As the next process should find it.
  TuningState state() const;
  const VariantKey &special() const { return state_.special; }
  /// Until the first build is asked for, the caller takes out of this what changes between
  /// launches.
  VariantKey &tuned() { return state_.tuned; }
  bool isForming() const { return state_.tried.empty() && !awaited_; }
  Nanoseconds busy() const { return busy_; }
  /// Whether the variant to run may change within this much more work.
  bool mayChangeWithin(Nanoseconds busy) const;

  /// A variant that an earlier process built, and that is to be loaded from the cache. Each is
  /// asked for once.
  std::optional<VariantKey> takeRemembered();
  /// Null if the cache no longer has it.
  void restore(const Schedule &schedule, const Variant *variant);

  const Variant &next(const Variant &quick, uint64_t launchItems) const;
  /// Returns a variant to build, if that has now been earned.
  std::optional<VariantKey> record(const Sample &sample);
  /// Takes the variant that record() asked for, which may have failed.
  void enter(const Variant &variant);

private:
  VariantKey keyFor(const Schedule &schedule) const;
  bool isTypical(uint64_t launchItems) const { return 2 * launchItems >= mostItems_; }
  uint64_t creditFor(Nanoseconds busy) const;
  uint64_t price() const;
  Nanoseconds trustedForecast(const Sample &sample) const;
  void time(const Sample &sample);
  void lead(const Variant *variant);

  TuningState state_;
  /// Null stands for the quick variant.
  const Variant *leader_ = nullptr;
  const Variant *challenger_ = nullptr;
  std::optional<Duel> duel_;
  std::optional<Rival> awaited_;
  std::vector<Schedule> askedOfCache_;
  Nanoseconds busy_ = 0;
  bool hasEndedLaunch_ = false;
  /// What the first launch has earned.
  uint64_t heldCredit_ = 0;
  uint64_t mostItems_ = 0;
};

} // namespace lanewise
