#include "runtime/cpu/tuning/variant_choice.h"

#include "runtime/cpu/tuning/build_ahead.h"
#include "runtime/cpu/tuning/variant_keys.h"
#include "runtime/host/settings.h"
#include "runtime/support/arithmetic.h"
#include "runtime/support/error.h"
#include "runtime/support/locks.h"

#include <algorithm>
#include <cstdlib>
#include <map>

namespace lanewise {
namespace {

/// After this many quick variants, a kernel's new local sizes and samplers share a general one.
constexpr uint32_t kMaxSpecialVariants = 3;
/// After this many families with the same special key, the next assumes nothing that could change.
constexpr int64_t kMaxSpecialFamilies = 4;
constexpr size_t kMaxFamilies = 32;
/// Tuning cannot shorten a launch below this, which is mostly overhead.
constexpr Nanoseconds kTrivialTime = 2 * kMicrosecond;
/// Less than this is not worth a file.
constexpr Nanoseconds kMemorableTime = 5 * kMillisecond;
/// A tuned build takes about this many times as long as a quick one.
constexpr uint64_t kTunedBuildFactor = 2;

/// A setting that forces the choice is for testing, and must neither use the record nor spoil it.
bool keepsRecord() { return !settings().effort && !settings().plan; }

using Choosers = std::map<const VariantChooser *, std::weak_ptr<VariantChooser>>;

/// Under Lock::VariantChoice. Hosts seldom release their kernels.
Choosers &toRememberAtExit() {
  static Choosers &choosers = *new Choosers;
  return choosers;
}

} // namespace

VariantChooser::VariantChooser(std::shared_ptr<const ProgramCode> program,
                               const KernelManifest &kernel)
    : store_(std::make_shared<VariantStore>(std::move(program), kernel)) {}

VariantChooser::~VariantChooser() {
  if (!isWorthRemembering_)
    return;
  remember();
  const Guard guard = hold(Lock::VariantChoice);
  toRememberAtExit().erase(this);
}

void VariantChooser::expect() {
  if (!isExpected_.exchange(true))
    expectLaunch(store_);
}

void VariantChooser::recall() {
  TuningRecord record = store_->loadRecord();
  const Guard guard = hold(Lock::VariantChoice);
  for (TuningState &state : record)
    if (families_.size() < kMaxFamilies && !families_.emplace_back(std::move(state)).isForming())
      mayHaveTunedCode_ = true;
}

void VariantChooser::remember() {
  guarded([&] {
    TuningRecord record;
    Guard guard = hold(Lock::VariantChoice);
    // What this process did not use goes first, so that a full record makes room for new work.
    const bool isFull = families_.size() == kMaxFamilies;
    for (const Family &family : families_)
      if (!isFull || family.busy() >= kMemorableTime)
        record.push_back(family.state());
    guard.unlock();
    store_->saveRecord(record);
  });
}

void VariantChooser::rememberAtExit() {
  [[maybe_unused]] static const int registered = std::atexit([] {
    Guard guard = hold(Lock::VariantChoice);
    const Choosers choosers = std::exchange(toRememberAtExit(), {});
    guard.unlock();
    for (const auto &[address, weak] : choosers)
      if (const std::shared_ptr<VariantChooser> chooser = weak.lock())
        chooser->remember();
  });
  const Guard guard = hold(Lock::VariantChoice);
  toRememberAtExit()[this] = weak_from_this();
}

VariantChooser::Ticket VariantChooser::prepare(const LaunchFacts &launch) {
  Ticket ticket{specialKey(store_->kernel(), launch)};
  if (!hasRecalled_ && !hasRecalled_.exchange(true) && keepsRecord())
    recall();
  ticket.quick = store_->obtainQuickFor(ticket.special);
  if (!ticket.quick)
    ticket.quick = &store_->build(quickKey(specialVariants_++ < kMaxSpecialVariants
                                               ? ticket.special
                                               : generalKey(store_->kernel(), launch)));
  return ticket;
}

Family *VariantChooser::familyOf(const LaunchFacts &launch, const Ticket &ticket) {
  const auto found = std::ranges::find_if(families_, [&](Family &family) {
    return !family.isForming() && family.special() == ticket.special &&
           agreesWith(family.tuned(), store_->kernel(), launch);
  });
  return found == families_.end() ? nullptr : &*found;
}

Family *VariantChooser::observe(const LaunchFacts &launch, const Ticket &ticket) {
  if (Family *formed = familyOf(launch, ticket))
    return formed;
  for (Family &family : families_)
    if (family.isForming() && family.special() == ticket.special) {
      forgetDifferences(family.tuned(), store_->kernel(), launch);
      return &family;
    }
  const VariantInfo &quick = ticket.quick->info;
  if (families_.size() == kMaxFamilies && !settings().effort)
    return nullptr;
  VariantKey key = tunedKey(ticket.special, quick.decisiveArguments, store_->kernel(), launch);
  if (std::ranges::count(families_, ticket.special, &Family::special) >= kMaxSpecialFamilies) {
    key.globalSize.reset();
    key.knownArguments = ticket.special.knownArguments;
    key.safeAccesses.clear();
  }
  std::vector<Rival> rivals = quick.rivals;
  if (settings().plan)
    rivals = {{key.schedule, 100}};
  return &families_.emplace_back(
      TuningState{.special = ticket.special,
                  .tuned = std::move(key),
                  .untried = std::move(rivals),
                  .buildTime = kTunedBuildFactor * quick.compileNanoseconds});
}

const Variant &VariantChooser::buildTuned(const LaunchFacts &launch, const Ticket &ticket) {
  Guard guard = hold(Lock::VariantChoice);
  Family &family = *observe(launch, ticket);
  if (const Variant &tuned = family.next(*ticket.quick, 0); &tuned != ticket.quick)
    return tuned;
  const VariantKey key = family.tuned();
  guard.unlock();
  const Variant &tuned = store_->build(key);
  guard.lock();
  // Another thread's launch may have changed the key meanwhile.
  if (tuned.entry && family.isForming()) {
    family.tuned() = key;
    family.enter(tuned);
  }
  mayHaveTunedCode_ = true;
  return tuned;
}

const Variant &VariantChooser::pick(const LaunchFacts &launch, const Ticket &ticket) {
  if (!mayHaveTunedCode_)
    return *ticket.quick;
  Guard guard = hold(Lock::VariantChoice);
  Family *family = familyOf(launch, ticket);
  if (!family)
    return *ticket.quick;
  while (const std::optional<VariantKey> key = family->takeRemembered()) {
    guard.unlock();
    const Variant *variant = store_->loadIfCached(*key);
    guard.lock();
    family->restore(key->schedule, variant);
  }
  return family->next(*ticket.quick, volume(launch.context.globalSize));
}

bool VariantChooser::mayChangeWithin(const LaunchFacts &launch, const Ticket &ticket,
                                     Nanoseconds busy) {
  if (settings().effort == Effort::Quick)
    return false;
  const Guard guard = hold(Lock::VariantChoice);
  const Family *family = observe(launch, ticket);
  return family && family->mayChangeWithin(busy);
}

void VariantChooser::record(const LaunchFacts &launch, const Ticket &ticket, Sample sample) {
  if (sample.busy < kTrivialTime || settings().effort == Effort::Quick)
    return;
  sample.isDisturbed = VariantStore::isBuildingInBackground();
  Guard guard = hold(Lock::VariantChoice);
  Family *family = observe(launch, ticket);
  if (!family)
    return;
  const std::optional<VariantKey> wanted = family->record(sample);
  const bool isMemorable = family->busy() >= kMemorableTime && keepsRecord();
  guard.unlock();
  if (isMemorable && !isWorthRemembering_ && !isWorthRemembering_.exchange(true))
    rememberAtExit();
  if (!wanted)
    return;
  mayHaveTunedCode_ = true;
  store_->buildInBackground(*wanted, [weak = weak_from_this(), family](const Variant &built) {
    const std::shared_ptr<VariantChooser> chooser = weak.lock();
    if (!chooser)
      return;
    Guard entering = hold(Lock::VariantChoice);
    family->enter(built);
    entering.unlock();
    // Now too, for a host that never exits in order, and for its fellow ranks.
    if (keepsRecord())
      chooser->remember();
  });
}

} // namespace lanewise
