#include "runtime/cpu/tuning/family.h"

#include "runtime/host/settings.h"

#include <algorithm>
#include <utility>

namespace lanewise {
namespace {

/// Repeated time earns this small a share, so a program that is run very often is tuned in the end.
constexpr uint64_t kRepeatDiscount = 100;
constexpr int64_t kMostLosses = 4;
/// Tuned code that is this clearly faster than quick code needs no duel with it.
constexpr uint64_t kClearPercent = 80;
/// Beside a compiler, a launch may take this many times as long.
constexpr uint64_t kMostDisturbance = 2;
constexpr Nanoseconds kTrustedTime = 20 * kMillisecond;

} // namespace

TuningState Family::state() const {
  TuningState state = state_;
  // A build that the process does not live to see has been paid for, and must be earned again.
  if (awaited_)
    state.untried.insert(state.untried.begin(), *awaited_);
  state.longestRun = std::max(state.longestRun, busy_);
  state.credit =
      std::min(state.credit + std::min(heldCredit_, busy_ / kRepeatDiscount), state.buildTime);
  return state;
}

VariantKey Family::keyFor(const Schedule &schedule) const {
  VariantKey key = state_.tuned;
  key.schedule = schedule;
  return key;
}

uint64_t Family::creditFor(Nanoseconds busy) const {
  // Half as long again, since no two runs take the same time.
  const Nanoseconds known = state_.longestRun + state_.longestRun / 2;
  const Nanoseconds repeated = std::min(busy, known - std::min(known, busy_));
  return busy - repeated + repeated / kRepeatDiscount;
}

uint64_t Family::price() const {
  if (state_.untried.empty())
    return UINT64_MAX;
  // Each rival that fails to beat the leader makes it less likely that the next will.
  const auto leader = std::ranges::find(state_.tried, state_.leader);
  const int64_t losses =
      leader == state_.tried.end() ? std::ssize(state_.tried) : state_.tried.end() - leader - 1;
  return (state_.buildTime * 100 / std::max(state_.untried.front().promise, 1U))
         << std::min(losses, kMostLosses);
}

bool Family::mayChangeWithin(Nanoseconds busy) const {
  return duel_ || awaited_ || state_.credit + heldCredit_ + creditFor(busy) >= price();
}

std::optional<VariantKey> Family::takeRemembered() {
  for (const auto &[schedule, loaded] :
       {std::pair(state_.leader, leader_), std::pair(state_.challenger, challenger_)})
    if (schedule && !loaded && std::ranges::count(askedOfCache_, *schedule) == 0)
      return keyFor(askedOfCache_.emplace_back(*schedule));
  return std::nullopt;
}

void Family::restore(const Schedule &schedule, const Variant *variant) {
  const bool leads = state_.leader == schedule;
  if (!variant) {
    (leads ? state_.leader : state_.challenger).reset();
    std::erase(state_.tried, schedule);
    state_.untried.insert(state_.untried.begin(), {schedule, 100});
    state_.longestRun = 0;
  } else if (leads) {
    leader_ = variant;
  } else {
    challenger_ = variant;
    duel_.emplace();
  }
}

const Variant &Family::next(const Variant &quick, uint64_t launchItems) const {
  const bool challenges = duel_ && duel_->isChallengersTurn() && isTypical(launchItems);
  const Variant *variant = challenges ? challenger_ : leader_;
  return variant ? *variant : quick;
}

/// The start of a first launch may be mostly page faults and waits for a core, which say nothing of
/// the rest.
Nanoseconds Family::trustedForecast(const Sample &sample) const {
  return busy_ + sample.busy < kTrustedTime ? 0 : sample.busyToCome;
}

std::optional<VariantKey> Family::record(const Sample &sample) {
  const Nanoseconds toCome = trustedForecast(sample);
  heldCredit_ += creditFor(sample.busy);
  if (hasEndedLaunch_)
    state_.credit += std::exchange(heldCredit_, 0);
  hasEndedLaunch_ |= sample.busyToCome == 0;
  busy_ += sample.busy;
  mostItems_ = std::max(mostItems_, sample.launchItems);
  if (isTypical(sample.launchItems))
    time(sample);
  if (duel_ || awaited_ || state_.credit + creditFor(toCome) < price())
    return std::nullopt;
  state_.credit -= std::min(state_.credit, price());
  awaited_ = state_.untried.front();
  state_.untried.erase(state_.untried.begin());
  return keyFor(awaited_->schedule);
}

void Family::time(const Sample &sample) {
  const Variant *ran = sample.variant.key.effort == Effort::Quick ? nullptr : &sample.variant;
  const uint64_t perItem = sample.busy * 1000 / sample.items;
  std::optional<uint64_t> &ofQuick = state_.quickPicoseconds;
  if (!ran && state_.tried.empty())
    ofQuick = std::min(ofQuick.value_or(UINT64_MAX),
                       sample.isDisturbed ? perItem / kMostDisturbance : perItem);
  if (sample.isDisturbed)
    return;
  if (ran && ofQuick && !duel_) {
    if (100 * perItem > kClearPercent * *ofQuick)
      duel_.emplace();
    else
      ofQuick.reset();
    return;
  }
  if (!duel_ || ran != (duel_->isChallengersTurn() ? challenger_ : leader_))
    return;
  const Duel::Verdict verdict = duel_->record(sample.busy, sample.items);
  if (verdict == Duel::Verdict::Open)
    return;
  if (verdict == Duel::Verdict::ChallengerWins)
    lead(challenger_);
  if (!challenger_)
    ofQuick.reset();
  duel_.reset();
  challenger_ = nullptr;
  state_.challenger.reset();
}

void Family::enter(const Variant &variant) {
  awaited_.reset();
  const bool isFirst = state_.tried.empty();
  state_.tried.push_back(variant.key.schedule);
  if (!variant.entry)
    return;
  state_.buildTime = variant.info.compileNanoseconds;
  if (isFirst) {
    lead(&variant);
    return;
  }
  challenger_ = &variant;
  state_.challenger = variant.key.schedule;
  duel_.emplace();
}

/// The search goes on from the new leader. Quick code that wins has no rivals but those left.
void Family::lead(const Variant *variant) {
  leader_ = variant;
  state_.leader = variant ? std::optional(variant->key.schedule) : std::nullopt;
  if (!variant || settings().plan)
    return;
  state_.untried = variant->info.rivals;
  std::erase_if(state_.untried, [&](const Rival &rival) {
    return std::ranges::count(state_.tried, rival.schedule) != 0;
  });
}

} // namespace lanewise
