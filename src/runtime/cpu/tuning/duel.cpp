#include "runtime/cpu/tuning/duel.h"

#include <algorithm>
#include <cmath>

namespace lanewise {
namespace {

/// Short launches are timed together, so that no interrupt decides a sample.
constexpr Nanoseconds kSampleTime = kMillisecond;
constexpr size_t kMostBouts = 3;
/// The challenger must win by more than noise.
constexpr double kWinningRatio = 0.96;
/// One bout is enough if either is this many times as fast.
constexpr double kDecisiveFactor = 1.4;
/// But a busy core can fake that for the challenger, unless the bout is this long.
constexpr Nanoseconds kTrustedBout = 100 * kMillisecond;

} // namespace

Duel::Verdict Duel::record(Nanoseconds busy, uint64_t items) {
  sampleTime_ += busy;
  sampleItems_ += items;
  if (sampleTime_ < kSampleTime)
    return Verdict::Open;
  const double perItem = static_cast<double>(sampleTime_) / static_cast<double>(sampleItems_);
  product_ *= isChallengersTurn() ? perItem : 1 / perItem;
  totalTime_ += sampleTime_;
  sampleTime_ = sampleItems_ = 0;
  // Keeping the leader is the safe mistake, so a challenger that is far behind gets no second turn.
  if (++turn_ == 2 && product_ > kDecisiveFactor * kDecisiveFactor)
    return Verdict::LeaderWins;
  if (turn_ < 4)
    return Verdict::Open;
  ratios_.push_back(std::sqrt(product_));
  std::ranges::sort(ratios_);
  turn_ = 0;
  product_ = 1;
  return judge();
}

Duel::Verdict Duel::judge() const {
  const double median = ratios_[ratios_.size() / 2];
  const bool isClear =
      ratios_.size() == 1
          ? std::max(median, totalTime_ < kTrustedBout ? 0 : 1 / median) > kDecisiveFactor
          : (ratios_.front() < kWinningRatio) == (ratios_.back() < kWinningRatio);
  if (!isClear && ratios_.size() < kMostBouts)
    return Verdict::Open;
  return median < kWinningRatio ? Verdict::ChallengerWins : Verdict::LeaderWins;
}

} // namespace lanewise
