// One loop, shared out over a team of threads with no step whose cost grows with the team.
//
// The team is halved again and again, down to single members, each with a share of the indices:
//
//                 0..3              Every thread walks this tree from the root, the nearer half
//           0..1        2..3        first. So it runs its own share, then helps its neighbours, and
//          0    1      2    3       only then other caches and nodes.
//
// The first thread to reach a fork opens it: it sets up both halves, and invites a member of the
// one that has none yet. A sleeping or busy member therefore holds up nobody. The thread that takes
// the last work below a fork closes it, so that others turn back there. Members report their end to
// the one that invited them, and the last to do so passes it on.
#pragma once

#include "runtime/host/topology.h"
#include "runtime/support/function_ref.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace lanewise {

/// Runs a block of indices, and returns a figure that the loop sums.
using BlockFunction = FunctionRef<uint64_t(uint64_t begin, uint64_t end)>;

struct LoopWork {
  uint64_t count;
  /// The smallest block, except for the last of a share.
  uint64_t grain;
  BlockFunction body;
  /// Whether the calling thread, which has been invited, is able to run blocks.
  FunctionRef<bool()> canHelp;
};

/// `Threads` has the atomics and the means to invite and wait, so that tests can run the loop on a
/// model of any machine.
template <typename Threads> class SharedLoop {
  template <typename T> using Atomic = typename Threads::template Atomic<T>;

  enum class Fork : uint8_t { Untouched, Opening, Open, Closed };

public:
  /// Each field is set only when the walk comes to it, since setting all would take one thread
  /// long.
  struct alignas(64) Member {
    /// The first index of its share that nobody has taken.
    Atomic<uint64_t> next;
    /// The fork whose upper half starts with this member.
    Atomic<Fork> fork;
    /// Its own invitation and those that it has made, as far as they have not ended.
    Atomic<int32_t> holds;
    Atomic<uint64_t> sum;
    SharedLoop *loop;
    Member *inviter;
    /// The one that its inviter invited before it.
    Member *earlier;

    /// Whoever takes an invitation calls one of these, after which the loop may be gone.
    void accept() { loop->takePart(*this); }
    void decline() { release(this); }
  };

  /// `members` is storage for the team, of at least two. The calling thread is number `owner`.
  SharedLoop(const Topology &topology, Team team, uint32_t owner, Member *members, LoopWork work)
      : topology_(topology), team_(team), owner_(owner), members_(members), work_(work) {}

  /// Returns when no other thread has any more to do with the loop.
  uint64_t run() {
    Member &own = members_[owner_];
    enrol(own, nullptr, 0);
    setUp(whole());
    const uint64_t sum = walk(own);
    if (!Threads::spinUntil([&] { return own.holds.load() == 0; }))
      for (int32_t seen = own.holds.fetch_add(kOwnerSleeps) + kOwnerSleeps; seen != kOwnerSleeps;
           seen = own.holds.load())
        Threads::sleepWhile(own.holds, seen);
    return sum + own.sum.load();
  }

private:
  static constexpr int32_t kOwnerSleeps = 1;
  static constexpr int32_t kHold = 2;
  /// A block is this fraction of what is left of its share, so that blocks shrink towards the end.
  static constexpr uint64_t kBlockFraction = 6;

  struct Branch {
    uint32_t begin;
    /// Where its upper half begins. For a single member, also its end.
    uint32_t middle;
    uint32_t end;
  };

  struct Walker {
    Member &member;
    uint32_t number;
    Member *lastInvited = nullptr;
    uint64_t sum = 0;
  };

  Branch branch(uint32_t begin, uint32_t end) const {
    return {begin, end - begin == 1 ? end : topology_.middleOf(team_, begin, end), end};
  }
  Branch whole() const { return branch(0, team_.size); }
  uint32_t numberOf(const Member &member) const { return &member - members_; }
  uint64_t startOfShare(uint64_t member) const {
    return member * (work_.count / team_.size) + std::min(member, work_.count % team_.size);
  }

  void setUp(const Branch &part) {
    if (part.middle == part.end)
      members_[part.begin].next.store(startOfShare(part.begin), std::memory_order_relaxed);
    else
      members_[part.middle].fork.store(Fork::Untouched, std::memory_order_relaxed);
  }

  void enrol(Member &member, Member *inviter, int32_t holds) {
    member.holds.store(holds, std::memory_order_relaxed);
    member.sum.store(0, std::memory_order_relaxed);
    member.loop = this;
    member.inviter = inviter;
  }

  void takePart(Member &member) {
    if (work_.canHelp())
      if (const uint64_t sum = walk(member))
        member.sum.fetch_add(sum, std::memory_order_relaxed);
    release(&member);
  }

  static void release(Member *member) {
    while (Member *inviter = member->inviter) {
      if (member->holds.fetch_sub(kHold) != kHold)
        return;
      if (const uint64_t sum = member->sum.load(std::memory_order_relaxed))
        inviter->sum.fetch_add(sum, std::memory_order_relaxed);
      member = inviter;
    }
    if (member->holds.fetch_sub(kHold) == kHold + kOwnerSleeps)
      Threads::wakeSleepers(member->holds);
  }

  uint64_t walk(Member &member) {
    Walker walker{member, numberOf(member)};
    visit(whole(), walker);
    // Not sooner: a member that comes too late for its own share can still help with others.
    for (Member *invited = walker.lastInvited; invited; invited = invited->earlier)
      Threads::withdraw(team_.seatOf(numberOf(*invited)), *invited);
    return walker.sum;
  }

  /// Leaves no work to take in `part`. Returns true to just one thread, which closed it.
  bool visit(const Branch &part, Walker &walker) {
    if (part.middle == part.end)
      return drain(part.begin, walker);
    Atomic<Fork> &fork = members_[part.middle].fork;
    Fork state = fork.load();
    if (state == Fork::Closed)
      return false;
    Branch near = branch(part.begin, part.middle);
    Branch far = branch(part.middle, part.end);
    if (state == Fork::Untouched && fork.compare_exchange_strong(state, Fork::Opening)) {
      setUp(near);
      setUp(far);
      fork.store(Fork::Open, std::memory_order_release);
      invite(owner_ >= far.begin && owner_ < far.end ? near.begin : far.begin, walker);
    }
    for (; state == Fork::Opening; state = fork.load())
      Threads::yield();
    if (walker.number >= part.middle)
      std::swap(near, far);
    const bool closedNear = visit(near, walker);
    const bool closedFar = visit(far, walker);
    return (closedNear || closedFar) && fork.exchange(Fork::Closed) != Fork::Closed;
  }

  void invite(uint32_t number, Walker &walker) {
    Member &invited = members_[number];
    enrol(invited, &walker.member, kHold);
    invited.earlier = std::exchange(walker.lastInvited, &invited);
    walker.member.holds.fetch_add(kHold, std::memory_order_relaxed);
    Threads::invite(team_.seatOf(number), invited);
  }

  /// Returns whether this thread took the share's last block.
  bool drain(uint32_t number, Walker &walker) {
    Atomic<uint64_t> &next = members_[number].next;
    const uint64_t limit = startOfShare(number + 1);
    for (uint64_t begin = next.load(std::memory_order_relaxed); begin < limit;) {
      const uint64_t left = limit - begin;
      const uint64_t end = begin + std::min(left, std::max(work_.grain, left / kBlockFraction));
      if (!next.compare_exchange_strong(begin, end, std::memory_order_relaxed))
        continue;
      walker.sum += work_.body(begin, end);
      if (end == limit)
        return true;
      begin = next.load(std::memory_order_relaxed);
    }
    return false;
  }

  const Topology &topology_;
  Team team_;
  uint32_t owner_;
  Member *members_;
  LoopWork work_;
};

} // namespace lanewise
