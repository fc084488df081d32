#include "runtime/cpu/plan_race.h"

#include <gtest/gtest.h>

using namespace lanewise;

namespace {

void doNothing(const void * /*arguments*/, const LaunchContext * /*context*/, void * /*scratch*/,
               uint64_t /*firstGroup*/, uint64_t /*endGroup*/) {}

struct PlanRaceTest : testing::Test {
  Variant quick{.entry = doNothing};
  Variant model{.key = {.effort = Effort::Tuned},
                .info = {.rivalPlans = {5}},
                .entry = doNothing,
                .buildTime = 1000};
  Variant rival{.key = {.effort = Effort::Tuned, .plan = 5}, .entry = doNothing};
  PlanRace race{quick, model.key};

  const Variant &winnerIfRivalTakes(Nanoseconds time) {
    race.enter(model);
    race.record(model, 1000, 1);
    race.enter(rival);
    for (int launch = 0; launch < 20; ++launch)
      race.record(race.next(), &race.next() == &rival ? time : 100, 1);
    return race.next();
  }
};

} // namespace

TEST_F(PlanRaceTest, QuickCodeRunsUntilTunedCodeArrives) {
  EXPECT_EQ(&race.next(), &quick);
  race.enter(model);
  EXPECT_EQ(&race.next(), &model);
}

TEST_F(PlanRaceTest, AFailedBuildChangesNothing) {
  race.enter({.key = model.key});
  EXPECT_EQ(&race.next(), &quick);
}

TEST_F(PlanRaceTest, ARivalWaitsUntilTheLastBuildIsPaidFor) {
  race.enter(model);
  EXPECT_EQ(race.record(model, 600, 1), std::nullopt);
  EXPECT_EQ(race.record(model, 600, 1), rival.key);
  EXPECT_EQ(race.record(model, 6000, 1), std::nullopt);
}

TEST_F(PlanRaceTest, AClearlyFasterRivalWins) { EXPECT_EQ(&winnerIfRivalTakes(80), &rival); }

TEST_F(PlanRaceTest, ATieGoesToTheLeader) { EXPECT_EQ(&winnerIfRivalTakes(99), &model); }

TEST_F(PlanRaceTest, CachedStoresAreTriedFirstAndLaterPlansKeepThem) {
  model.key.footprint = Footprint::Huge;
  model.info.bypassesCache = true;
  const Variant cached{.key = {.effort = Effort::Tuned, .footprint = Footprint::Large},
                       .entry = doNothing};
  PlanRace huge(quick, model.key);
  huge.enter(model);
  EXPECT_EQ(huge.record(model, 1000, 1), cached.key);
  huge.enter(cached);
  std::optional<VariantKey> next;
  for (int launch = 0; launch < 20 && !next; ++launch)
    next = huge.record(huge.next(), &huge.next() == &cached ? 80 : 100, 1);
  rival.key.footprint = Footprint::Large;
  EXPECT_EQ(next, rival.key);
}

TEST_F(PlanRaceTest, CodeThatPrefetchesIsTimedAgainstCodeThatDoesNot) {
  model.info.mayPrefetch = true;
  race.enter(model);
  const Variant plain{.key = {.effort = Effort::Tuned, .flipsPrefetches = true},
                      .entry = doNothing};
  EXPECT_EQ(race.record(model, 1000, 1), plain.key);
  race.enter(plain);
  std::optional<VariantKey> next;
  for (int launch = 0; launch < 20 && !next; ++launch)
    next = race.record(race.next(), 100, 1);
  EXPECT_EQ(next, rival.key);
}
