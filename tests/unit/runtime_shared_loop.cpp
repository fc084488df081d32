// Runs SharedLoop on a model of a machine. In each tick a thread makes one shared operation, and
// each atomic variable takes one write, so the ticks of a loop are the length of its longest chain.
#include "described_machine.h"
#include "runtime/host/shared_loop.h"
#include "weak_memory.h"

#include <cstring>
#include <random>

#include <ucontext.h>

using namespace lanewise;

namespace {

class Model {
public:
  template <typename T> class Atomic {
  public:
    using Order = std::memory_order;

    T load(Order order = Order::seq_cst) const {
      tick();
      return read(order);
    }
    void store(T next, Order order = Order::seq_cst) {
      own() = next;
      if (current->memory)
        current->memory->store(current->seat, this, bits(), order);
    }
    T exchange(T next) { return replace(own(), next, Order::seq_cst); }
    T fetch_add(T step, Order order = Order::seq_cst) {
      const T old = own();
      return replace(old, old + step, order);
    }
    T fetch_sub(T step) { return fetch_add(-step); }
    bool compare_exchange_strong(T &expected, T next, Order order = Order::seq_cst) {
      const bool isEqual = own() == expected;
      expected = replace(value_, isEqual ? next : value_, order);
      return isEqual;
    }

  private:
    uint64_t bits() const {
      uint64_t word = 0;
      std::memcpy(&word, static_cast<const void *>(&value_), sizeof value_);
      return word;
    }
    T read(Order order) const {
      const uint64_t word =
          current->memory ? current->memory->load(current->seat, this, order) : bits();
      T value{};
      std::memcpy(static_cast<void *>(&value), &word, sizeof value);
      return value;
    }
    T replace(T old, T next, Order order) {
      value_ = next;
      if (current->memory)
        current->memory->update(current->seat, this, bits(), order);
      return old;
    }
    T &own() {
      do
        tick();
      while (std::exchange(lastWrite_, current->time) == current->time);
      return value_;
    }

    T value_;
    uint64_t lastWrite_;
  };

  using Loop = SharedLoop<Model>;

  static void invite(uint32_t seat, auto &member) {
    current->offers_[seat].exchange(&member);
    ++current->invitations;
  }
  static void withdraw(uint32_t seat, auto &member) {
    if (void *offered = &member; current->offers_[seat].load() == offered &&
                                 current->offers_[seat].compare_exchange_strong(offered, nullptr))
      member.decline();
  }
  static bool spinUntil(auto condition) { return condition(); }
  static void sleepWhile(auto &, int32_t) {}
  static void wakeSleepers(auto &) { tick(); }
  static void yield() {}

  static void tick() { swapcontext(&current->threads_[current->seat], &current->scheduler_); }

  /// A thread takes its turn in a tick if `isScheduled`. Returns the loop's sum.
  uint64_t run(const Topology &topology, Team team, uint32_t owner, LoopWork work,
               FunctionRef<bool(uint32_t seat)> isScheduled) {
    std::vector<Loop::Member> members(team.size);
    std::memset(static_cast<void *>(members.data()), 0xff, members.size() * sizeof members[0]);
    Loop loop(topology, team, owner, members.data(), work);
    std::optional<uint64_t> sum;
    body_ = [&] {
      const uint32_t own = seat;
      if (own == team.seatOf(owner)) {
        sum = loop.run();
        // Whoever touches the loop after this fails.
        std::memset(static_cast<void *>(members.data()), 0xff, members.size() * sizeof members[0]);
      }
      while (true)
        if (offers_[own].load())
          if (void *offered = offers_[own].exchange(nullptr))
            static_cast<Loop::Member *>(offered)->accept();
    };
    start(team.seats.end());
    for (; !sum; ++time)
      for (seat = 0; seat < threads_.size(); ++seat)
        if (isScheduled(seat))
          swapcontext(&scheduler_, &threads_[seat]);
    return *sum;
  }

  /// Without it, each load sees the latest store.
  WeakMemory *memory = nullptr;
  uint64_t time = 1;
  uint32_t seat = 0;
  uint32_t invitations = 0;

private:
  static constexpr size_t kStackBytes = 32 << 10;

  void start(uint32_t seats) {
    current = this;
    threads_.resize(seats);
    offers_.resize(seats);
    for (uint32_t index = 0; memory && index < seats * seats; ++index)
      memory->store(index / seats, &offers_[index % seats], 0, std::memory_order_relaxed);
    stacks_.reset(new char[seats * kStackBytes]);
    for (uint32_t index = 0; index < seats; ++index) {
      getcontext(&threads_[index]);
      threads_[index].uc_stack = {&stacks_[index * kStackBytes], 0, kStackBytes};
      makecontext(&threads_[index], [] { current->body_(); }, 0);
    }
  }

  static inline Model *current = nullptr;
  std::function<void()> body_;
  ucontext_t scheduler_{};
  std::vector<ucontext_t> threads_;
  std::unique_ptr<char[]> stacks_;
  std::vector<Atomic<void *>> offers_;
};

constexpr auto kAlways = [](auto...) { return true; };

} // namespace

TEST(SharedLoop, ItsLongestChainGrowsWithTheLogarithmOfTheTeam) {
  constexpr uint64_t kWorkTicks = 300;
  const Topology server = DescribedMachine(2, 8, 8, 2).read();
  for (const uint32_t levels : {1, 2, 4, 6, 8}) {
    const Team team = server.teamOf({0, 256}, 1 << levels);
    const auto work = [&](uint64_t index, uint64_t) {
      for (uint64_t left = kWorkTicks; left != 0; --left)
        Model::tick();
      return index + 1;
    };
    Model model;
    EXPECT_EQ(model.run(server, team, 0, {team.size, 1, work, kAlways}, kAlways),
              team.size * (team.size + 1) / 2);
    EXPECT_EQ(model.invitations, team.size - 1);
    RecordProperty("chain_of_" + std::to_string(team.size), model.time - kWorkTicks);
    EXPECT_LE(model.time - kWorkTicks, 10 + 22 * levels);
  }
}

TEST(SharedLoop, ThreadsHelpTheirNeighboursFirst) {
  const Topology server = DescribedMachine(3, 3, 4, 1).read();
  constexpr uint32_t kAlone = 17;
  std::vector<uint64_t> order;
  const auto work = [&](uint64_t index, uint64_t) {
    order.push_back(index);
    return 0;
  };
  Model().run(server, server.teamOf({0, 36}, 36), kAlone, {36, 1, work, kAlways},
              [](uint32_t seat) { return seat == kAlone; });
  ASSERT_EQ(order.size(), 36U);
  EXPECT_EQ(order[0], kAlone);
  for (size_t place = 0; place < 12; ++place)
    EXPECT_TRUE(order[place] / 12 == kAlone / 12 && (place >= 4 || order[place] / 4 == kAlone / 4));
}

TEST(SharedLoop, RunsEachIndexOnceInAnyInterleaving) {
  const Topology server = DescribedMachine(2, 2, 3, 2).read();
  for (unsigned seed = 0; seed < 400; ++seed) {
    std::minstd_rand random(seed + 1);
    const Team team = server.teamOf({uint32_t(random() % 8), 16}, 2 + random() % 15);
    std::vector<int> runs(team.size + random() % 100);
    std::vector<unsigned> slowness(24);
    std::ranges::generate(slowness, [&] { return random() % 4 == 0 ? 30 : 1 + random() % 2; });
    const auto work = [&](uint64_t begin, uint64_t end) {
      Model::tick();
      for (uint64_t index = begin; index < end; ++index)
        ++runs[index];
      return end - begin;
    };
    const uint64_t sum =
        Model().run(server, team, random() % team.size,
                    {runs.size(), 1 + random() % 3, work, [&] { return random() % 8 != 0; }},
                    [&](uint32_t seat) { return random() % slowness[seat] == 0; });
    ASSERT_EQ(sum, runs.size()) << seed;
    ASSERT_EQ(runs, std::vector(runs.size(), 1)) << seed;
  }
}

namespace {

/// Whether every thread finds the loop set up, and the owner sees all that the others did.
bool isOrdered(unsigned seed, bool dropsReleases) {
  static const Topology server = DescribedMachine(2, 1, 4, 1).read();
  constexpr uint32_t kCount = 24;
  std::minstd_rand random(seed + 1);
  const Team team = server.teamOf({0, 8}, 2 + random() % 7);
  const uint32_t owner = random() % team.size;
  WeakMemory memory(seed);
  memory.dropsReleases = dropsReleases;
  Model model;
  model.memory = &memory;
  std::array<char, kCount> results{};
  const auto work = [&](uint64_t begin, uint64_t end) {
    for (uint64_t index = begin; index < end; ++index)
      memory.store(model.seat, &results[index], 1, std::memory_order_relaxed);
    return end - begin;
  };
  const uint64_t sum = model.run(server, team, owner, {kCount, 1, work, kAlways},
                                 [&](uint32_t) { return random() % 3 == 0; });
  for (const char &result : results)
    memory.load(team.seatOf(owner), &result, std::memory_order_relaxed);
  return sum == kCount && !memory.mayHaveReadGarbage;
}

} // namespace

TEST(SharedLoop, NeedsNoMoreOrderThanItAsksFor) {
  unsigned failuresWithoutReleases = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    ASSERT_TRUE(isOrdered(seed, false)) << seed;
    failuresWithoutReleases += !isOrdered(seed, true);
  }
  EXPECT_GT(failuresWithoutReleases, 0U);
}
