// Runs a kernel. Each thread has its own program counter, as on sm_70 and later, and runs on alone
// until it must wait or its turn ends. With STAND_IN_REORDER, turns are short, and a store to
// global memory stays hidden from other threads for a random time, or until a fence or a barrier.
#include "ptx.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <list>
#include <numeric>
#include <random>
#include <span>
#include <utility>

namespace {

constexpr uint32_t kWarp = 32;
constexpr unsigned kTurn = 4000;
constexpr unsigned kShortTurn = 16;
constexpr size_t kMostHiddenStores = 8;
/// A generic address has its Space above this bit, or nothing for global memory.
constexpr unsigned kWindowShift = 60;
/// What a shuffle reads from a lane that takes no part.
constexpr uint64_t kGarbage = 0xDEADBEEF;

enum class State : uint8_t { Running, Waiting, Exited };

struct HiddenStore {
  std::byte *place;
  size_t bytes;
  uint64_t value;
};

struct Thread {
  State state = State::Running;
  uint32_t counter = 0;
  std::vector<uint32_t> calls;
  std::vector<uint64_t> registers;
  std::vector<std::byte> local;
  /// No two of them overlap.
  std::vector<HiddenStore> hidden;

  uint64_t read(const Operand &operand) const { return registers[operand.reg] + operand.constant; }
  void write(const Operand &operand, uint64_t value) { registers[operand.reg] = value; }
  void reveal(const auto &isDue) {
    std::erase_if(hidden, [&](const HiddenStore &store) {
      return isDue(store) && std::memcpy(store.place, &store.value, store.bytes);
    });
  }
  void revealAll() {
    reveal([](const HiddenStore &) { return true; });
  }
  void copy(const std::vector<std::array<uint32_t, 3>> &copies) {
    for (const auto &[to, from, bytes] : copies)
      std::memcpy(&local[to], &local[from], bytes);
  }
};

uint64_t windowOf(Space space) {
  return space == Space::Global ? 0 : static_cast<uint64_t>(space) << kWindowShift;
}

Space spaceOf(uint64_t generic) {
  return generic >> kWindowShift == 0 ? Space::Global : static_cast<Space>(generic >> kWindowShift);
}

class Block {
public:
  Block(const Kernel &kernel, const Grid &grid)
      : kernel_(kernel), code_(kernel.module->code), grid_(grid), parameters_(grid.parameters),
        dynamic_(grid.dynamicBytes, std::byte{0xCD}),
        static_(kernel.module->sharedEnd - Module::kStaticSharedStart, std::byte{0xCD}),
        threads_(size_t{grid.threads[0]} * grid.threads[1] * grid.threads[2],
                 Thread{.registers = std::vector<uint64_t>(kernel.module->registerCount),
                        .local = std::vector(kernel.module->localBytes, std::byte{0xCD})}),
        order_((threads_.size() + kWarp - 1) / kWarp) {
    std::iota(order_.begin(), order_.end(), 0);
  }

  /// Memory and registers keep what the block before left in them.
  void start(uint64_t number) {
    const auto setIds = [](Thread &thread, unsigned first, uint64_t linear,
                           const std::array<uint32_t, 3> &sizes) {
      for (unsigned axis = 0; axis < 3; linear /= sizes[axis++]) {
        thread.registers[first + axis] = linear % sizes[axis];
        thread.registers[first + 3 + axis] = sizes[axis];
      }
    };
    for (uint64_t index = 0; Thread &thread : threads_) {
      thread.state = State::Running;
      thread.counter = kernel_.start;
      thread.calls.clear();
      thread.registers[kLaneId] = index % kWarp;
      setIds(thread, kThreadId, index++, grid_.threads);
      setIds(thread, kBlockId, number, grid_.blocks);
    }
  }

  /// Gives each thread a turn. Returns false once all have exited.
  bool advance(std::mt19937 &random) {
    std::ranges::shuffle(order_, random);
    for (const size_t index : order_) {
      const std::span warp = std::span(threads_).subspan(
          index * kWarp, std::min<size_t>(kWarp, threads_.size() - index * kWarp));
      const size_t first = random();
      for (size_t lane = 0; lane < warp.size(); ++lane)
        run(warp[(first + lane) % warp.size()], random);
      meet(warp);
    }
    const auto is = [&](State state) {
      return std::ranges::count(threads_, state, &Thread::state) != 0;
    };
    if (is(State::Running))
      return true;
    std::ranges::for_each(threads_, &Thread::revealAll);
    if (!is(State::Waiting))
      return false;
    for (Thread &thread : threads_)
      if (thread.state == State::Waiting) {
        if (awaited(thread).action != Action::Barrier)
          throw Fault(kLaunchFailed, "threads wait for ever at " + awaited(thread).text);
        thread.state = State::Running;
      }
    return true;
  }

private:
  const Instruction &awaited(const Thread &thread) const { return code_[thread.counter - 1]; }

  std::byte *locate(Thread &thread, const Instruction &access, uint64_t address, uint64_t bytes) {
    Space space = access.space;
    if (space == Space::Generic) {
      space = spaceOf(address);
      address -= windowOf(space);
    }
    if (address % bytes != 0)
      throw Fault(kMisalignedAddress, "a misaligned " + access.text);
    if (space == Space::Global)
      return reach(address, bytes);
    std::span<std::byte> memory = space == Space::Local ? thread.local : parameters_;
    if (space == Space::Shared) {
      const bool isStatic = address >= Module::kStaticSharedStart;
      memory = isStatic ? static_ : dynamic_;
      address -= isStatic ? Module::kStaticSharedStart : 0;
    }
    if (space > Space::Parameter || address >= memory.size() || bytes > memory.size() - address)
      throw Fault(kIllegalAddress, "a stray " + access.text);
    return &memory[address];
  }

  void access(Thread &thread, const Instruction &next) {
    const std::vector<Operand> &operands = next.operands;
    const size_t bytes = next.type.bits / 8 * (next.type.isPair ? 2 : 1);
    const bool isStore = next.action == Action::Store;
    std::byte *place =
        locate(thread, next, thread.read(operands[isStore ? 0 : next.width]), bytes * next.width);
    const bool hides = reorders_ && isStore && next.space == Space::Global;
    if (next.releases || thread.hidden.size() >= kMostHiddenStores)
      thread.revealAll();
    thread.reveal([&](const HiddenStore &store) {
      return store.place < place + bytes * next.width && place < store.place + store.bytes;
    });
    for (unsigned index = 0; index < next.width; ++index, place += bytes) {
      uint64_t old = 0;
      std::memcpy(&old, place, bytes);
      uint64_t value = isStore ? thread.read(operands[index + 1]) : old;
      if (next.action == Action::Atomic)
        value = next.calculate(next, {old, thread.read(operands[2]), thread.read(operands.back())},
                               thread.registers[kCarry]);
      if (hides)
        thread.hidden.push_back({place, bytes, value});
      else if (next.action != Action::Load)
        std::memcpy(place, &value, bytes);
      if (!isStore)
        thread.write(operands[index], next.type.kind == 's' ? next.type.read(old) : old);
    }
  }

  static void repack(Thread &thread, const Instruction &next) {
    const Type part{'b', next.type.bits / next.width};
    uint64_t whole = next.action == Action::Unpack ? thread.read(next.operands.back()) : 0;
    for (unsigned index = 0; index < next.width; ++index)
      if (next.action == Action::Unpack)
        thread.write(next.operands[index], part.read(whole >> index * part.bits));
      else
        whole |= part.read(thread.read(next.operands[index + 1])) << index * part.bits;
    if (next.action == Action::Pack)
      thread.write(next.operands[0], whole);
  }

  void run(Thread &thread, std::mt19937 &random) {
    thread.reveal([&](const HiddenStore &) { return random() % kShortTurn == 0; });
    const unsigned turn = reorders_ ? random() % kShortTurn : kTurn;
    for (unsigned step = 0; step < turn && thread.state == State::Running; ++step) {
      const Instruction &next = code_[thread.counter++];
      if (((thread.read(next.guard) & 1) != 0) != next.isGuardNegated)
        execute(thread, next);
    }
  }

  void execute(Thread &thread, const Instruction &next) {
    const std::vector<Operand> &operands = next.operands;
    switch (next.action) {
    case Action::Calculate: {
      Values values{};
      for (size_t index = 1; index < operands.size(); ++index)
        values.at(index - 1) = thread.read(operands[index]);
      return thread.write(operands[0], next.calculate(next, values, thread.registers[kCarry]));
    }
    case Action::Pack:
    case Action::Unpack:
      return repack(thread, next);
    case Action::Load:
    case Action::Store:
    case Action::Atomic:
      return access(thread, next);
    case Action::Convert:
      return thread.write(operands[0], thread.read(operands[1]) +
                                           (next.mode.empty() ? 1 : -1) * windowOf(next.space));
    case Action::TestSpace:
      return thread.write(operands[0], spaceOf(thread.read(operands[1])) == next.space ? 1 : 0);
    case Action::Fence:
      return thread.revealAll();
    case Action::WarpBarrier:
      thread.state = State::Waiting;
      return thread.revealAll();
    case Action::Branch:
      thread.counter = operands.at(1 + static_cast<uint32_t>(thread.read(operands[0]))).constant;
      return;
    case Action::Call:
      thread.copy(next.copiesIn);
      thread.calls.push_back(std::exchange(thread.counter, operands[0].constant));
      return;
    case Action::Return:
      thread.counter = thread.calls.back();
      thread.calls.pop_back();
      return thread.copy(awaited(thread).copiesOut);
    case Action::Trap:
      throw Fault(kLaunchFailed, "a thread reached " + next.text);
    default:
      thread.state = next.action == Action::Exit ? State::Exited : State::Waiting;
    }
  }

  /// The lanes that wait with this one, if all that it names have arrived or exited; else none.
  uint32_t partyOf(std::span<Thread> warp, const Thread &leader) const {
    const Instruction &operation = awaited(leader);
    const bool namesLanes = operation.action != Action::ActiveMask;
    const uint32_t named = namesLanes ? leader.read(operation.operands.back()) : UINT32_MAX;
    if ((named >> (&leader - warp.data()) & 1) == 0)
      throw Fault(kLaunchFailed, "a lane is not in its own mask at " + operation.text);
    uint32_t party = 0;
    for (size_t lane = 0; lane < warp.size(); ++lane) {
      const Thread &other = warp[lane];
      if ((named >> lane & 1) == 0 || other.state == State::Exited)
        continue;
      if (other.state == State::Running)
        return 0;
      if (namesLanes
              ? awaited(other).text == operation.text &&
                    static_cast<uint32_t>(other.read(awaited(other).operands.back())) == named
              : other.counter == leader.counter)
        party |= 1U << lane;
      else if (namesLanes)
        return 0;
    }
    return party;
  }

  uint64_t reduce(std::span<Thread> warp, uint32_t party) const {
    Thread &first = warp[std::countr_zero(party)];
    const Instruction &operation = awaited(first);
    uint64_t total = first.read(operation.operands[1]);
    while ((party &= party - 1) != 0) {
      const Thread &next = warp[std::countr_zero(party)];
      total = operation.calculate(operation, {total, next.read(awaited(next).operands[1])},
                                  first.registers[kCarry]);
    }
    return total;
  }

  uint64_t resultFor(std::span<Thread> warp, uint32_t party, uint32_t lane) const {
    const Instruction &operation = awaited(warp[lane]);
    if (operation.action == Action::Reduce)
      return reduce(warp, party);
    if (operation.action != Action::Shuffle)
      return party;
    const uint32_t operand = warp[lane].read(operation.operands[2]) % kWarp;
    const bool isInRange = operation.mode.empty() || operand <= lane;
    const uint32_t source = operation.mode.empty() ? operand : lane - (isInRange ? operand : 0);
    warp[lane].write(operation.inRange, isInRange ? 1 : 0);
    return (party >> source & 1) != 0 ? warp[source].read(awaited(warp[source]).operands[1])
                                      : kGarbage;
  }

  void meet(std::span<Thread> warp) const {
    for (const Thread &leader : warp) {
      if (leader.state != State::Waiting || awaited(leader).action == Action::Barrier)
        continue;
      const uint32_t party = partyOf(warp, leader);
      std::array<uint64_t, kWarp> results{};
      for (uint32_t lane = 0; lane < kWarp; ++lane)
        if ((party >> lane & 1) != 0)
          results[lane] = resultFor(warp, party, lane);
      for (uint32_t lane = 0; lane < kWarp; ++lane)
        if ((party >> lane & 1) != 0) {
          if (const Instruction &operation = awaited(warp[lane]);
              operation.action != Action::WarpBarrier)
            warp[lane].write(operation.operands[0], results[lane]);
          warp[lane].state = State::Running;
        }
    }
  }

  const Kernel &kernel_;
  const std::vector<Instruction> &code_;
  const Grid &grid_;
  std::vector<std::byte> parameters_;
  std::vector<std::byte> dynamic_;
  std::vector<std::byte> static_;
  std::vector<Thread> threads_;
  /// Of the warps.
  std::vector<size_t> order_;
  bool reorders_ = std::getenv("STAND_IN_REORDER") != nullptr;
};

} // namespace

void runGrid(const Kernel &kernel, const Grid &grid) {
  const char *seed = std::getenv("STAND_IN_SEED");
  // It runs on from launch to launch, so that a repeated kernel meets new orders.
  static std::mt19937 random(seed ? std::stoul(seed) : 0);
  const uint64_t count = uint64_t{grid.blocks[0]} * grid.blocks[1] * grid.blocks[2];
  uint64_t started = 0;
  std::list<Block> resident;
  for (; started < std::min<uint64_t>(count, kMultiprocessors); ++started)
    resident.emplace_back(kernel, grid).start(started);
  while (!resident.empty())
    resident.remove_if([&](Block &block) {
      if (block.advance(random))
        return false;
      if (started == count)
        return true;
      block.start(started++);
      return false;
    });
}
