#include "runtime/cpu/plan_race.h"

#include "runtime/settings.h"

#include <algorithm>
#include <utility>

namespace lanewise {
namespace {

constexpr unsigned kRunsEach = 4;
/// A rival must win by more than noise, and is dropped early if it is far behind.
constexpr double kWinningShare = 0.96;
constexpr double kHopelessShare = 1.5;

} // namespace

const Variant &PlanRace::next() const {
  return *(rival_.variant && rival_.runs <= leader_.runs ? rival_ : leader_).variant;
}

void PlanRace::enter(const Variant &variant) {
  awaitsBuild_ = false;
  lastBuild_ = variant.buildTime;
  if (!variant.entry)
    return;
  if (variant.key == key_) {
    leader_ = {&variant};
    if (settings().plan)
      return;
    untried_.assign(variant.info.rivalPlans.rbegin(), variant.info.rivalPlans.rend());
    triesCachedStores_ = variant.info.bypassesCache;
    triesFlippedPrefetches_ = variant.info.mayPrefetch;
    return;
  }
  // Both start afresh, so that they are timed under the same conditions.
  leader_ = {leader_.variant};
  rival_ = {&variant};
}

std::optional<VariantKey> PlanRace::record(const Variant &variant, Nanoseconds busy,
                                           uint64_t items) {
  sinceBuild_ += awaitsBuild_ ? 0 : busy;
  if (rival_.variant) {
    const double perItem = static_cast<double>(busy) / static_cast<double>(items);
    for (Runner *runner : {&leader_, &rival_})
      if (runner->variant == &variant)
        runner->leastPerItem =
            runner->runs++ == 0 ? perItem : std::min(runner->leastPerItem, perItem);
    decide();
  }
  if (rival_.variant || awaitsBuild_ || sinceBuild_ < lastBuild_)
    return std::nullopt;
  std::optional<VariantKey> key = takeRivalKey();
  awaitsBuild_ = key.has_value();
  sinceBuild_ = 0;
  return key;
}

std::optional<VariantKey> PlanRace::takeRivalKey() {
  if (untried_.empty() && !triesCachedStores_ && !triesFlippedPrefetches_)
    return std::nullopt;
  VariantKey key = leader_.variant->key;
  if (std::exchange(triesCachedStores_, false)) {
    key.footprint = Footprint::Large;
  } else if (std::exchange(triesFlippedPrefetches_, false)) {
    key.flipsPrefetches = true;
  } else {
    key.plan = untried_.back();
    untried_.pop_back();
  }
  return key;
}

void PlanRace::decide() {
  const unsigned runs = std::min(leader_.runs, rival_.runs);
  const bool isHopeless = runs >= 2 && rival_.leastPerItem > kHopelessShare * leader_.leastPerItem;
  if (runs < kRunsEach && !isHopeless)
    return;
  // The others were expected to come close to the leader, so they cannot catch this one.
  if (kHopelessShare * rival_.leastPerItem < leader_.leastPerItem)
    untried_.clear();
  if (rival_.leastPerItem < kWinningShare * leader_.leastPerItem)
    leader_ = rival_;
  rival_ = {};
}

} // namespace lanewise
