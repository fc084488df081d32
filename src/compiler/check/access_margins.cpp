#include "compiler/check/access_margins.h"

#include "compiler/check/branch_facts.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::check {
namespace {

using enum RangeOp;

/// The runtime evaluates the steps for every launch.
constexpr size_t kMaxSteps = 20'000;
constexpr unsigned kMaxAddends = 8;

bool isCompared(const Value &value) {
  return any_of(value.users(), [](const User *user) {
    return isa<ICmpInst>(user) || (isa<ZExtInst, SExtInst>(user) && isCompared(*user));
  });
}

/// Visits the blocks in reverse post-order, so that only a loop's way back is met too early.
class FlowWalk {
public:
  explicit FlowWalk(const CheckContext &context);

  void visit(BasicBlock &block);
  Step marginOf(const AccessExtent &access);
  RangeProgram finish(ArrayRef<Step> margins);

private:
  /// A phi to which each iteration adds something.
  struct Counter {
    PHINode *phi;
    Step start;
    Step increment;
  };

  void define(Value &value, Step range) {
    ranges.define(value, [range](BasicBlock &) { return range; });
  }
  Step whereReached(Step range, BasicBlock &block) { return steps.of(Given, range, reach[&block]); }
  /// Joins what comes from the blocks visited so far.
  Step ofIncoming(PHINode &phi);
  std::optional<Step> incrementOf(PHINode &phi, Value &next, BasicBlock &before,
                                  unsigned addendsLeft = kMaxAddends);
  std::optional<Counter> asCounter(PHINode &phi);
  void tieCounters(BasicBlock &header);
  bool isVisited(BasicBlock *block) const { return reach.contains(block); }

  DominatorTree dominators;
  ValueRanges ranges;
  RangeSteps &steps = ranges.steps;
  /// Empty for a block that the launch cannot reach.
  DenseMap<BasicBlock *, Step> reach;
  SmallVector<std::pair<PHINode *, Step>> loops;
};

FlowWalk::FlowWalk(const CheckContext &context)
    : dominators(context.kernel), ranges(context.kernel, dominators) {
  for (const auto &[offset, load] : context.argumentBounds)
    define(*load, steps.input(Bound, offset));
}

Step FlowWalk::ofIncoming(PHINode &phi) {
  std::optional<Step> all;
  for (const auto [source, incoming] : zip(phi.blocks(), phi.incoming_values())) {
    if (!isVisited(source) || incoming == &phi)
      continue;
    const Step range = whereReached(ranges.at(*incoming, *source), *source);
    all = steps.of(Join, all.value_or(range), range);
  }
  return all.value_or(steps.anything());
}

void FlowWalk::visit(BasicBlock &block) {
  const bool isHeader = !all_of(predecessors(&block), [&](auto *from) { return isVisited(from); });
  for (PHINode &phi : block.phis()) {
    if (!hasRange(phi))
      continue;
    Step range = ofIncoming(phi);
    if (isHeader && !phi.hasConstantValue())
      range = loops.emplace_back(&phi, steps.openLoop(range, bitsOf(phi))).second;
    define(phi, range);
  }
  if (isHeader)
    tieCounters(block);

  const DomTreeNode *parent = dominators[&block]->getIDom();
  Step reached = parent ? reach[parent->getBlock()] : steps.anything();
  for (const Step witness : learnFromBranch(block, ranges, dominators))
    reached = steps.of(Given, reached, witness);
  reach[&block] = reached;
}

/// `next - phi`, for every iteration.
std::optional<Step> FlowWalk::incrementOf(PHINode &phi, Value &next, BasicBlock &before,
                                          unsigned addendsLeft) {
  Value *rest = nullptr;
  Value *addend = nullptr;
  if (&next == &phi)
    return steps.constant(0);
  const bool adds = match(&next, m_Add(m_Value(rest), m_Value(addend)));
  if (addendsLeft == 0 || !(adds || match(&next, m_Sub(m_Value(rest), m_Value(addend)))))
    return std::nullopt;
  const std::optional<Step> earlier = incrementOf(phi, *rest, before, addendsLeft - 1);
  if (!earlier)
    return std::nullopt;
  return steps.of(adds ? Add : Subtract, *earlier, ranges.at(*addend, before));
}

std::optional<FlowWalk::Counter> FlowWalk::asCounter(PHINode &phi) {
  if (!hasRange(phi) || phi.getNumIncomingValues() != 2)
    return std::nullopt;
  const unsigned entry = isVisited(phi.getIncomingBlock(0)) ? 0 : 1;
  if (!dominators.dominates(phi.getParent(), phi.getIncomingBlock(1 - entry)))
    return std::nullopt;
  BasicBlock &before = *phi.getIncomingBlock(entry);
  const std::optional<Step> increment = incrementOf(phi, *phi.getIncomingValue(1 - entry), before);
  if (!increment)
    return std::nullopt;
  return Counter{&phi, ranges.at(*phi.getIncomingValue(entry), before), *increment};
}

/// In `for (i = 0; i < n; ++i) sum += *p++`, no condition bounds p. But it has moved once for each
/// time that i has.
void FlowWalk::tieCounters(BasicBlock &header) {
  std::optional<Counter> lead;
  SmallVector<Counter> followers;
  for (PHINode &phi : header.phis()) {
    if (const std::optional<Counter> counter = asCounter(phi); counter && !isCompared(phi))
      followers.push_back(*counter);
    else if (!lead)
      lead = counter;
  }
  if (!lead)
    return;
  const unsigned bits = bitsOf(*lead->phi);
  const Step start = steps.view(lead->start, bits, /*isSigned=*/true);
  const Step increment = steps.view(lead->increment, bits, /*isSigned=*/true);
  const Step next = steps.of(Add, ranges.viewAt(*lead->phi, header, /*isSigned=*/true), increment);
  for (const Counter &follower : followers) {
    ranges.define(*follower.phi, [=, this, leader = lead->phi](BasicBlock &block) {
      const Step now = ranges.viewAt(*leader, block, /*isSigned=*/true);
      const Step quotient = steps.of(Divide, steps.of(Subtract, now, start), increment);
      const Step rounds =
          steps.of(IfFits, steps.of(AtLeast, quotient, steps.constant(0)), next, bits);
      // Each round may add a different amount, which only a count of stride 1 from 0 allows for.
      const Step counts =
          steps.of(Join, steps.of(Join, steps.constant(0), steps.constant(1)), rounds);
      return steps.of(Add, follower.start, steps.of(Multiply, counts, follower.increment));
    });
  }
}

Step FlowWalk::marginOf(const AccessExtent &access) {
  const auto size = [&](Value *value) {
    return ranges.viewAt(*value, *access.block, /*isSigned=*/false);
  };
  const Step start = size(access.offset);
  const Step end = steps.of(Add, start, size(access.bytes));
  return whereReached(steps.of(Subtract, size(access.limit), end), *access.block);
}

RangeProgram FlowWalk::finish(ArrayRef<Step> margins) {
  for (const auto &[phi, loop] : loops)
    steps.closeLoop(loop, ofIncoming(*phi));
  return steps.finish(margins);
}

} // namespace

RangeProgram describeMargins(const CheckContext &context, ArrayRef<AccessExtent> accesses) {
  // What a branch shows then always belongs to a block.
  SplitAllCriticalEdges(context.kernel);
  FlowWalk walk(context);
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&context.kernel))
    walk.visit(*block);
  RangeProgram program = walk.finish(
      map_to_vector(accesses, [&](const AccessExtent &access) { return walk.marginOf(access); }));
  return program.steps.size() <= kMaxSteps ? program : RangeProgram{};
}

} // namespace lanewise::check
