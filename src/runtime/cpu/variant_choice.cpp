#include "runtime/cpu/variant_choice.h"

#include "runtime/cpu/build_ahead.h"
#include "runtime/cpu/variant_keys.h"
#include "runtime/settings.h"
#include "runtime/support/arithmetic.h"
#include "runtime/support/locks.h"

#include <algorithm>

namespace lanewise {
namespace {

/// After this many variants, a kernel's new local sizes and samplers share a general one.
constexpr uint32_t kMaxSpecialVariants = 6;
/// After this many, tuned variants assume nothing that could change.
constexpr uint32_t kMaxSpecialRaces = 6;
/// Tuning cannot shorten a launch below this, which is mostly overhead.
constexpr Nanoseconds kTrivialTime = 2 * kMicrosecond;

/// Thread time after which a kernel is tuned. The compiler takes a core from the launches, and for
/// longer the larger the kernel is.
Nanoseconds warmingTime(const Variant &quick) {
  return std::clamp<Nanoseconds>(quick.info.compileNanoseconds / 6, 4 * kMillisecond,
                                 200 * kMillisecond);
}

} // namespace

VariantChooser::VariantChooser(std::shared_ptr<const ProgramCode> program,
                               const KernelManifest &kernel)
    : store_(std::make_shared<VariantStore>(std::move(program), kernel)) {}

void VariantChooser::expect() {
  if (!isExpected_.exchange(true))
    expectLaunch(store_);
}

const Variant &VariantChooser::prepare(const LaunchFacts &launch) {
  const VariantKey key = specialKey(store_->kernel(), launch);
  if (const Variant *loaded = store_->find(key); loaded && loaded->entry)
    return *loaded;
  if (specialVariants_ >= kMaxSpecialVariants)
    return store_->build(generalKey(store_->kernel(), launch));
  ++specialVariants_;
  return store_->build(key);
}

VariantChooser::Family *VariantChooser::raceFor(const LaunchFacts &launch, const Variant &quick) {
  const auto found = std::ranges::find_if(families_, [&](const Family &family) {
    return family.quick == &quick && family.race &&
           agreesWith(family.key, store_->kernel(), launch);
  });
  return found == families_.end() ? nullptr : &*found;
}

VariantChooser::Family &VariantChooser::observe(const LaunchFacts &launch, const Variant &quick) {
  if (Family *racing = raceFor(launch, quick))
    return *racing;
  for (Family &family : families_)
    if (family.quick == &quick && !family.race) {
      forgetDifferences(family.key, store_->kernel(), launch);
      return family;
    }
  VariantKey key = tunedKey(quick.key, quick.info.decisiveArguments, store_->kernel(), launch);
  if (raceCount_ >= kMaxSpecialRaces) {
    key.globalSize.reset();
    key.knownArguments = quick.key.knownArguments;
    key.safeAccesses.clear();
  }
  return families_.emplace_back(Family{.quick = &quick, .key = std::move(key)});
}

void VariantChooser::startRace(Family &family) {
  family.race = std::make_shared<PlanRace>(*family.quick, family.key);
  ++raceCount_;
}

const Variant &VariantChooser::pick(const LaunchFacts &launch, const Variant &prepared) {
  if (raceCount_ == 0)
    return prepared;
  const Guard guard = hold(Lock::VariantChoice);
  const Family *family = raceFor(launch, prepared);
  return family ? family->race->next() : prepared;
}

const Variant &VariantChooser::buildTuned(const LaunchFacts &launch, const Variant &prepared) {
  Guard guard = hold(Lock::VariantChoice);
  Family &family = observe(launch, prepared);
  if (!family.race)
    startRace(family);
  if (&family.race->next() != &prepared)
    return family.race->next();
  guard.unlock();
  const Variant &tuned = store_->build(family.key);
  guard.lock();
  family.race->enter(tuned);
  return tuned;
}

const Variant &VariantChooser::tuneNow(const LaunchFacts &launch, const Variant &prepared) {
  if (settings().effort == Effort::Quick)
    return prepared;
  const Variant &tuned = buildTuned(launch, prepared);
  return tuned.entry ? tuned : prepared;
}

void VariantChooser::record(const LaunchFacts &launch, const Variant &prepared,
                            const Variant &picked, Nanoseconds busy) {
  if (busy < kTrivialTime || settings().effort == Effort::Quick)
    return;
  Guard guard = hold(Lock::VariantChoice);
  Family &family = observe(launch, prepared);
  std::optional<VariantKey> wanted;
  if (family.race) {
    wanted = family.race->record(picked, busy, volume(launch.context.globalSize));
  } else if ((family.busy += busy) >= warmingTime(prepared)) {
    startRace(family);
    wanted = family.key;
  }
  if (!wanted)
    return;
  guard.unlock();
  store_->buildInBackground(*wanted, [race = family.race](const Variant &built) {
    const Guard entering = hold(Lock::VariantChoice);
    race->enter(built);
  });
}

} // namespace lanewise
