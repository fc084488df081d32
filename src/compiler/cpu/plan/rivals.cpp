#include "compiler/cpu/plan/rivals.h"

#include <cmath>

namespace lanewise::cpu {
namespace {

// Promises: about the share of the time that each kind of change saves when it wins, raised where
// it nearly always wins or is cheap to build.
constexpr uint32_t kTunedVectorPromise = 150;
constexpr uint32_t kTunedScalarPromise = 15;
constexpr uint32_t kTilePromise = 50;
constexpr uint32_t kHintPromise = 30;
/// Gathers that miss the cache cost far more than any estimate says.
constexpr uint32_t kScalarForGathersPromise = 100;
/// Past this estimate, vector code has enough other work to make up for them.
constexpr double kGainDespiteGathers = 2;
/// A longer region has no registers to spare for a tile, which is most of what tuning gains.
constexpr uint32_t kMostTiledInstructions = 500;
constexpr uint32_t kTunedLongPromise = 40;
/// For the other of scalar and vector code, if the estimates are equal.
constexpr double kToss = 60;
/// Vector code takes this many times as long to build as the scalar code that proposes it.
constexpr double kVectorBuildFactor = 4;
/// The estimates for scalar and vector code may be wrong by up to this factor.
constexpr double kDoubtFactor = 3;

uint32_t tunedVectorPromise(const RegionCode &region) {
  return std::clamp(kTunedVectorPromise * kMostTiledInstructions /
                        std::max(region.instructions, 1U),
                    kTunedLongPromise, kTunedVectorPromise);
}

} // namespace

std::vector<Rival> proposeRivals(const VariantKey &key, const RegionCode &heaviest,
                                 StreamHints hints) {
  const bool isScalar = heaviest.lanes == 1;
  if (key.effort == Effort::Quick)
    return {{{}, isScalar ? kTunedScalarPromise : tunedVectorPromise(heaviest)}};

  std::vector<Rival> rivals;
  const auto propose = [&](auto Schedule::*choice, auto value, double promise) {
    Rival rival{key.schedule, static_cast<uint32_t>(promise)};
    rival.schedule.*choice = value;
    if (rival.schedule != key.schedule)
      rivals.insert(
          std::ranges::upper_bound(rivals, rival.promise, std::greater(), &Rival::promise), rival);
  };
  if (hints.bypassesCache)
    propose(&Schedule::cachesStores, true, kHintPromise);
  if (hints.mayPrefetch)
    propose(&Schedule::flipsPrefetches, true, kHintPromise);
  if (const std::optional<double> gain = heaviest.gainOverScalar;
      gain && key.schedule.plan == kModelPlan) {
    if (!isScalar && heaviest.loopsOverGathers)
      propose(&Schedule::plan, kScalarPlan,
              kScalarForGathersPromise * std::min(std::pow(kGainDespiteGathers / *gain, 2), 1.0));
    else if (const double gap = std::max(*gain, 1 / *gain); gap < kDoubtFactor)
      propose(&Schedule::plan, isScalar ? heaviest.choice.favourite : kScalarPlan,
              kToss / gap / (isScalar ? kVectorBuildFactor : 1));
  }
  if (!isScalar)
    for (const auto [plan, prospect] : heaviest.choice.rivals)
      propose(&Schedule::plan, plan, kTilePromise * prospect);
  return rivals;
}

} // namespace lanewise::cpu
