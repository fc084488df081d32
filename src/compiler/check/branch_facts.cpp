#include "compiler/check/branch_facts.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::check {
namespace {

using enum RangeOp;

/// How many parts of one condition are looked at.
constexpr unsigned kMaxTerms = 64;
/// How many sums and extensions a bound is carried back through.
constexpr unsigned kMaxInversions = 4;

bool contradicts(const Value &value, bool isNonZero) {
  const auto *number = dyn_cast<ConstantInt>(&value);
  return number && number->isZero() == isNonZero;
}

class Learner {
public:
  Learner(BasicBlock &block, ValueRanges &ranges, const DominatorTree &dominators)
      : block(block), ranges(ranges), steps(ranges.steps), dominators(dominators) {}

  void assumeArrival(BasicBlock &target);

  SmallVector<Step> witnesses;

private:
  void assume(Value &value, bool isNonZero);
  void assumeOfPhi(PHINode &phi, bool isNonZero);
  void assumeComparison(CmpInst::Predicate predicate, Value &left, Value &right);
  void restrict(Value &value, Step bound, unsigned inversionsLeft = kMaxInversions);

  BasicBlock &block;
  ValueRanges &ranges;
  RangeSteps &steps;
  const DominatorTree &dominators;
  unsigned terms = 0;
};

void Learner::assumeArrival(BasicBlock &target) {
  BasicBlock *source = target.getSinglePredecessor();
  auto *branch = source ? dyn_cast<BranchInst>(source->getTerminator()) : nullptr;
  if (branch && branch->isConditional())
    assume(*branch->getCondition(), branch->getSuccessor(0) == &target);
}

void Learner::assume(Value &value, bool isNonZero) {
  Value *a = nullptr;
  Value *b = nullptr;
  Value *condition = nullptr;
  if (!hasRange(value) || ++terms > kMaxTerms)
    return;
  if (auto *comparison = dyn_cast<ICmpInst>(&value)) {
    const CmpInst::Predicate predicate =
        isNonZero ? comparison->getPredicate() : comparison->getInversePredicate();
    assumeComparison(predicate, *comparison->getOperand(0), *comparison->getOperand(1));
    if (comparison->isEquality() && match(comparison->getOperand(1), m_Zero()))
      assume(*comparison->getOperand(0), predicate == CmpInst::ICMP_NE);
  } else if (match(&value, m_ZExtOrSExt(m_Value(a))) ||
             (match(&value, m_Trunc(m_ZExt(m_Value(a)))) && bitsOf(*a) <= bitsOf(value))) {
    assume(*a, isNonZero);
  } else if (bitsOf(value) == 1 && match(&value, m_Not(m_Value(a)))) {
    assume(*a, !isNonZero);
  } else if (isNonZero ? match(&value, m_And(m_Value(a), m_Value(b)))
                       : match(&value, m_Or(m_Value(a), m_Value(b)))) {
    assume(*a, isNonZero);
    assume(*b, isNonZero);
  } else if (match(&value, m_Select(m_Value(condition), m_Value(a), m_Value(b)))) {
    if (const bool takesFirst = contradicts(*b, isNonZero);
        takesFirst || contradicts(*a, isNonZero)) {
      assume(*condition, takesFirst);
      assume(takesFirst ? *a : *b, isNonZero);
    }
  } else if (auto *phi = dyn_cast<PHINode>(&value)) {
    assumeOfPhi(*phi, isNonZero);
  }
}

/// The value of `a && b` or `a || b` can tell which way control came.
void Learner::assumeOfPhi(PHINode &phi, bool isNonZero) {
  const auto possible = to_vector(
      make_filter_range(make_pointer_range(phi.incoming_values()), [&](const Use *incoming) {
        return !contradicts(*incoming->get(), isNonZero);
      }));
  if (possible.size() != 1)
    return;
  // What was true on the way round a loop was true of the previous iteration's values.
  BasicBlock *source = phi.getIncomingBlock(*possible.front());
  if (dominators.dominates(phi.getParent(), source))
    return;
  for (const DomTreeNode *node = dominators[source]; node != dominators[phi.getParent()]->getIDom();
       node = node->getIDom())
    assumeArrival(*node->getBlock());
  assume(*possible.front()->get(), isNonZero);
}

void Learner::assumeComparison(CmpInst::Predicate predicate, Value &left, Value &right) {
  if (!hasRange(left))
    return;
  if (ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate))
    return assumeComparison(CmpInst::getSwappedPredicate(predicate), right, left);
  const bool isSigned = !CmpInst::isUnsigned(predicate);
  const Step a = ranges.viewAt(left, block, isSigned);
  const Step b = ranges.viewAt(right, block, isSigned);
  std::array<Step, 2> narrowed{};
  if (predicate == CmpInst::ICMP_EQ) {
    narrowed.fill(steps.of(Meet, a, b, bitsOf(left)));
  } else if (predicate == CmpInst::ICMP_NE) {
    narrowed = {steps.of(Except, a, b), steps.of(Except, b, a)};
  } else {
    const Step gap = steps.constant(ICmpInst::isLT(predicate) ? 1 : 0);
    narrowed = {steps.of(AtMost, a, steps.of(Subtract, b, gap)),
                steps.of(AtLeast, b, steps.of(Add, a, gap))};
    if (Value *difference = ranges.findDifference(right, left))
      ranges.restrict(*difference, block, steps.of(AtLeast, steps.of(Subtract, b, a), gap));
  }
  restrict(left, narrowed[0]);
  restrict(right, narrowed[1]);
  witnesses.push_back(narrowed[0]);
}

void Learner::restrict(Value &value, Step bound, unsigned inversionsLeft) {
  Value *a = nullptr;
  Value *b = nullptr;
  ranges.restrict(value, block, bound);
  if (inversionsLeft-- == 0)
    return;
  if (match(&value, m_ZExtOrSExt(m_Value(a)))) {
    restrict(*a, bound, inversionsLeft);
  } else if (match(&value, m_Add(m_Value(a), m_Value(b)))) {
    restrict(*a, steps.of(Subtract, bound, ranges.at(*b, block)), inversionsLeft);
    restrict(*b, steps.of(Subtract, bound, ranges.at(*a, block)), inversionsLeft);
  } else if (match(&value, m_Sub(m_Value(a), m_Value(b)))) {
    restrict(*a, steps.of(Add, bound, ranges.at(*b, block)), inversionsLeft);
    restrict(*b, steps.of(Subtract, ranges.at(*a, block), bound), inversionsLeft);
  }
}

} // namespace

SmallVector<Step> learnFromBranch(BasicBlock &block, ValueRanges &ranges,
                                  const DominatorTree &dominators) {
  Learner learner(block, ranges, dominators);
  learner.assumeArrival(block);
  return std::move(learner.witnesses);
}

} // namespace lanewise::check
