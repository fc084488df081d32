// Tells which of two variants is faster from the application's own launches. All variants give the
// same bits, so any part of a launch may run either, and none runs twice.
//
// A bout is four samples: leader, challenger, challenger, leader. That order cancels work that
// grows or shrinks steadily, and work that alternates.
#pragma once

#include "runtime/support/clock.h"

#include <vector>

namespace lanewise {

class Duel {
public:
  enum class Verdict : uint8_t { Open, LeaderWins, ChallengerWins };

  bool isChallengersTurn() const { return turn_ == 1 || turn_ == 2; }
  /// Work of the one whose turn it is.
  Verdict record(Nanoseconds busy, uint64_t items);

private:
  Verdict judge() const;

  unsigned turn_ = 0;
  Nanoseconds sampleTime_ = 0;
  Nanoseconds totalTime_ = 0;
  uint64_t sampleItems_ = 0;
  /// The challenger's time over the leader's, squared, for this bout so far.
  double product_ = 1;
  /// The same, not squared, for each finished bout.
  std::vector<double> ratios_;
};

} // namespace lanewise
