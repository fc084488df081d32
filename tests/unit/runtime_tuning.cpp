#include "runtime/cpu/tuning/family.h"

#include <gtest/gtest.h>

using namespace lanewise;

namespace {

void doNothing(const void * /*arguments*/, const LaunchContext * /*context*/, void * /*scratch*/,
               uint64_t /*firstGroup*/, uint64_t /*endGroup*/) {}

constexpr Nanoseconds kBuildTime = 100 * kMillisecond;
constexpr Schedule kRival{.plan = 5};

struct Tuning : testing::Test {
  Variant quick{.entry = doNothing};
  Variant model{.key = {.effort = Effort::Tuned},
                .info = {.rivals = {{kRival, 50}}, .compileNanoseconds = kBuildTime},
                .entry = doNothing};
  Variant rival{.key = {.effort = Effort::Tuned, .schedule = kRival},
                .info = {.compileNanoseconds = kBuildTime},
                .entry = doNothing};
  Family family{{.tuned = model.key, .untried = {{{}, 100}}, .buildTime = kBuildTime}};

  const Variant *next() const { return &family.next(quick, 1); }

  std::optional<VariantKey> run(Nanoseconds time, Nanoseconds toCome = 0) {
    return family.record({*next(), time, 1, 1, toCome});
  }

  std::optional<VariantKey> runTwice(Nanoseconds total) {
    EXPECT_EQ(run(total / 2), std::nullopt);
    return run(total / 2);
  }

  void earnTheModel() {
    ASSERT_EQ(runTwice(kBuildTime), model.key);
    family.enter(model);
  }

  const Variant *winnerIfRivalTakes(Nanoseconds time) {
    earnTheModel();
    while (!run(10 * kMillisecond)) {
    }
    family.enter(rival);
    for (int launch = 0; launch < 20; ++launch)
      run(next() == &rival ? time : 10 * kMillisecond);
    return next();
  }
};

/// The leader takes `base(n)` for the nth sample, and the challenger `factor` times that.
Duel::Verdict verdictOf(double factor, double (*base)(int)) {
  Duel duel;
  Duel::Verdict verdict = Duel::Verdict::Open;
  for (int n = 0; verdict == Duel::Verdict::Open; ++n) {
    const double time = base(n) * (duel.isChallengersTurn() ? factor : 1) * kMillisecond;
    verdict = duel.record(static_cast<Nanoseconds>(time), 1);
  }
  return verdict;
}

} // namespace

TEST_F(Tuning, ABuildMustBeEarned) {
  EXPECT_EQ(run(kBuildTime / 2), std::nullopt);
  EXPECT_EQ(run(kBuildTime / 2), model.key);
  EXPECT_EQ(next(), &quick);
  family.enter(model);
  EXPECT_EQ(next(), &model);
}

TEST_F(Tuning, ALaunchThatHasEndedEarnsNothingUntilASecondFollows) {
  EXPECT_EQ(run(10 * kBuildTime), std::nullopt);
  EXPECT_EQ(run(kMillisecond), model.key);
}

TEST_F(Tuning, TheRestOfALongLaunchEarnsItAtOnce) {
  EXPECT_EQ(run(kBuildTime / 4, kBuildTime), model.key);
}

TEST_F(Tuning, TheFirstMomentsOfALaunchEarnNothing) {
  EXPECT_EQ(run(kMillisecond, 10 * kBuildTime), std::nullopt);
}

TEST_F(Tuning, ASmallerPromiseTakesLongerToEarn) {
  earnTheModel();
  for (int launch = 1; launch < 8; ++launch)
    EXPECT_EQ(run(kBuildTime / 4), std::nullopt);
  EXPECT_EQ(run(kBuildTime / 4), rival.key);
}

TEST_F(Tuning, EachLossDoublesThePriceOfTheNextRival) {
  family =
      Family({.tuned = model.key, .untried = {{{}, 100}, {kRival, 100}}, .buildTime = kBuildTime});
  ASSERT_EQ(runTwice(kBuildTime), model.key);
  family.enter({.key = model.key});
  EXPECT_EQ(run(kBuildTime), std::nullopt);
  EXPECT_EQ(run(kBuildTime), rival.key);
}

TEST_F(Tuning, AFailedBuildIsNotTriedAgainByAnyRun) {
  ASSERT_EQ(runTwice(kBuildTime), model.key);
  family.enter({.key = model.key});
  family = Family(family.state());
  EXPECT_EQ(run(1000 * kBuildTime), std::nullopt);
  EXPECT_EQ(next(), &quick);
}

TEST_F(Tuning, AClearlyFasterRivalWins) { EXPECT_EQ(winnerIfRivalTakes(8 * kMillisecond), &rival); }

TEST_F(Tuning, ATieGoesToTheLeader) { EXPECT_EQ(winnerIfRivalTakes(9900 * kMicrosecond), &model); }

TEST_F(Tuning, QuickCodeComesBackIfTunedCodeIsSlower) {
  earnTheModel();
  for (int launch = 0; launch < 20; ++launch)
    run(next() == &model ? 2 * kBuildTime : kBuildTime);
  EXPECT_EQ(next(), &quick);
}

TEST_F(Tuning, TheNextRunFinishesTheComparisonWithQuickCode) {
  earnTheModel();
  family = Family(
      decodeTuningRecord(encode(TuningRecord{family.state()})).value_or(TuningRecord(1)).at(0));
  ASSERT_EQ(family.takeRemembered(), model.key);
  family.restore({}, &model);
  for (int launch = 0; launch < 20; ++launch)
    run(next() == &model ? kBuildTime : kBuildTime / 2);
  EXPECT_EQ(next(), &quick);
}

TEST_F(Tuning, TheNextRunStartsWithTheWinner) {
  ASSERT_EQ(winnerIfRivalTakes(8 * kMillisecond), &rival);
  const std::optional<TuningRecord> record =
      decodeTuningRecord(encode(TuningRecord{family.state()}));
  family = Family(record.value_or(TuningRecord(1)).at(0));
  EXPECT_EQ(family.takeRemembered(), rival.key);
  family.restore(kRival, &rival);
  EXPECT_EQ(family.takeRemembered(), std::nullopt);
  EXPECT_EQ(next(), &rival);
}

TEST_F(Tuning, AWinnerThatLeftTheCacheIsBuiltAgain) {
  ASSERT_EQ(winnerIfRivalTakes(8 * kMillisecond), &rival);
  family = Family(family.state());
  family.restore(kRival, nullptr);
  EXPECT_EQ(next(), &quick);
  EXPECT_EQ(runTwice(kBuildTime), rival.key);
}

TEST_F(Tuning, RepeatingARunTooShortToPayBuildsNothingSoon) {
  for (int process = 0; process < 10; ++process) {
    EXPECT_EQ(run(kBuildTime / 2), std::nullopt);
    family = Family(family.state());
  }
}

TEST(Duels, OneShortBoutWithADisturbedLeaderDecidesNothing) {
  EXPECT_EQ(verdictOf(1.3, [](int n) { return n == 0 || n == 3 ? 5.0 : 2.0; }),
            Duel::Verdict::LeaderWins);
}

TEST(Duels, WorkThatShrinksOrAlternatesDecidesNothing) {
  for (double (*base)(int) :
       {+[](int n) { return 100.0 - 5 * n; }, +[](int n) { return n % 2 == 0 ? 10.0 : 15.0; }}) {
    EXPECT_EQ(verdictOf(1, base), Duel::Verdict::LeaderWins);
    EXPECT_EQ(verdictOf(0.8, base), Duel::Verdict::ChallengerWins);
  }
}
