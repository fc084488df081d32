#include "compiler/check/value_ranges.h"

#include "compiler/kernel/implicit_values.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::check {
namespace {

using enum RangeOp;

// Past these, values may be anything, and their accesses keep their checks.
constexpr unsigned kMaxDepth = 64;
constexpr size_t kMaxWork = 200'000;

} // namespace

ValueRanges::ValueRanges(Function &kernel, const DominatorTree &dominators)
    : dominators(dominators) {
  findEqualValues(kernel);
}

void ValueRanges::findEqualValues(Function &kernel) {
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&kernel)) {
    for (Instruction &instruction : *block) {
      // Two copies of a floating-point expression may be rounded differently.
      if (!hasRange(instruction) ||
          (!isa<BinaryOperator, CastInst>(instruction) && !asImplicitQuery(instruction)))
        continue;
      const Expression expression{instruction.getOpcode(), instruction.getType(),
                                  leaderOf(instruction.getOperand(0)),
                                  leaderOf(instruction.operands().end()[-1])};
      leaders[&instruction] = expressions.try_emplace(expression, &instruction).first->second;
    }
  }
}

Value *ValueRanges::findDifference(Value &a, Value &b) const {
  return expressions.lookup({Instruction::Sub, a.getType(), leaderOf(&a), leaderOf(&b)});
}

void ValueRanges::define(Value &value, std::function<Step(BasicBlock &)> rangeAt) {
  definitions[&value] = std::move(rangeAt);
  known.clear();
}

void ValueRanges::restrict(Value &value, BasicBlock &block, Step bound) {
  if (isa<llvm::Constant>(value))
    return;
  bounds[leaderOf(&value)].emplace_back(&block, bound);
  known.clear();
}

Step ValueRanges::at(Value &value, BasicBlock &block) {
  Value *leader = leaderOf(&value);
  if (const auto found = known.find({leader, &block}); found != known.end())
    return found->second;
  if (!hasRange(value) || depth == kMaxDepth || ++work > kMaxWork)
    return steps.anything();
  const SaveAndRestore deeper(depth, depth + 1);
  Step range = compute(*leader, block);
  if (const auto found = bounds.find(leader); found != bounds.end()) {
    work += found->second.size();
    for (const auto &[origin, bound] : found->second)
      if (dominators.dominates(origin, &block))
        range = steps.of(Meet, range, bound, bitsOf(value));
  }
  return known[{leader, &block}] = range;
}

Step ValueRanges::viewAt(Value &value, BasicBlock &block, bool isSigned) {
  if (auto *number = dyn_cast<ConstantInt>(&value); number && !number->isNegative())
    return at(value, block);
  return steps.view(at(value, block), bitsOf(value), isSigned);
}

Step ValueRanges::compute(Value &value, BasicBlock &block) {
  if (const auto found = definitions.find(&value); found != definitions.end())
    return found->second(block);
  if (auto *number = dyn_cast<ConstantInt>(&value))
    return steps.constant(number->getSExtValue());
  if (auto *parameter = dyn_cast<llvm::Argument>(&value))
    return steps.view(steps.input(RangeOp::Argument, parameter->getArgNo()), bitsOf(value),
                      /*isSigned=*/true);
  if (auto *operation = dyn_cast<BinaryOperator>(&value))
    return ofArithmetic(*operation, block);
  if (auto *call = dyn_cast<CallInst>(&value))
    return ofCall(*call, block);
  if (isa<ZExtInst, SExtInst>(value))
    return viewAt(*cast<CastInst>(value).getOperand(0), block, isa<SExtInst>(value));
  if (isa<TruncInst, FreezeInst>(value))
    return at(*cast<Instruction>(value).getOperand(0), block);
  if (auto *choice = dyn_cast<SelectInst>(&value)) {
    const Step ifTrue = at(*choice->getTrueValue(), block);
    return steps.of(Join, ifTrue, at(*choice->getFalseValue(), block));
  }
  return steps.anything();
}

Step ValueRanges::ofCall(CallInst &call, BasicBlock &block) {
  if (const std::optional<ImplicitQuery> query = asImplicitQuery(call))
    return steps.input(Implicit, 3 * static_cast<unsigned>(query->value) + query->dimension);
  if (auto *choice = dyn_cast<MinMaxIntrinsic>(&call)) {
    const Step a = viewAt(*choice->getLHS(), block, choice->isSigned());
    const Step b = viewAt(*choice->getRHS(), block, choice->isSigned());
    return steps.of(ICmpInst::isLT(choice->getPredicate()) ? Min : Max, a, b);
  }
  if (call.getIntrinsicID() == Intrinsic::abs) {
    const Step a = viewAt(*call.getArgOperand(0), block, /*isSigned=*/true);
    const Step zero = steps.constant(0);
    return steps.of(AtLeast, steps.of(Max, a, steps.of(Subtract, zero, a)), zero);
  }
  return steps.anything();
}

Step ValueRanges::ofViews(RangeOp op, Value &left, Value &right, BasicBlock &block, bool isSigned) {
  const Step a = viewAt(left, block, isSigned);
  return steps.of(op, a, viewAt(right, block, isSigned));
}

Step ValueRanges::ofArithmetic(BinaryOperator &operation, BasicBlock &block) {
  Value &left = *operation.getOperand(0);
  Value &right = *operation.getOperand(1);
  const unsigned bits = bitsOf(operation);
  const auto plain = [&](RangeOp op) {
    const Step a = at(left, block);
    return steps.of(op, a, at(right, block));
  };
  const auto viewed = [&](RangeOp op, bool isSigned) {
    return ofViews(op, left, right, block, isSigned);
  };
  switch (const unsigned opcode = operation.getOpcode()) {
  case Instruction::Add:
    return plain(Add);
  case Instruction::Sub: {
    const Step difference = plain(Subtract);
    return steps.of(Meet, difference, ofRounding(left, right, block).value_or(difference), bits);
  }
  case Instruction::Mul:
    return plain(Multiply);
  case Instruction::Shl: {
    const Step amount = viewAt(right, block, /*isSigned=*/false);
    const Step factor = steps.of(PowerOfTwo, amount, amount);
    return steps.of(Multiply, at(left, block), factor);
  }
  case Instruction::LShr:
  case Instruction::AShr:
    return viewed(ShiftRight, opcode == Instruction::AShr);
  case Instruction::UDiv:
    return viewed(Divide, /*isSigned=*/false);
  case Instruction::SDiv: {
    const Step quotient = viewed(Divide, /*isSigned=*/true);
    return steps.of(IfFits, quotient, quotient, bits);
  }
  case Instruction::URem:
  case Instruction::SRem:
    return viewed(Remainder, opcode == Instruction::SRem);
  case Instruction::And:
    return viewed(And, /*isSigned=*/true);
  case Instruction::Or:
    return viewed(Or, /*isSigned=*/true);
  case Instruction::Xor:
    return viewed(Xor, /*isSigned=*/true);
  default:
    return steps.anything();
  }
}

/// The range of `whole - part`, if the part is taken from the whole: as in `i - (i & m)`,
/// `i - i % n` and `i - i / n * n`. Subtracting their ranges would make that negative.
std::optional<Step> ValueRanges::ofRounding(Value &whole, Value &part, BasicBlock &block) {
  auto *operation = dyn_cast<BinaryOperator>(&part);
  if (!operation)
    return std::nullopt;
  const auto isSame = [&](Value *a, Value *b) { return leaderOf(a) == leaderOf(b); };
  const unsigned opcode = operation->getOpcode();
  for (const unsigned side : {0, 1}) {
    Value *one = operation->getOperand(side);
    Value &other = *operation->getOperand(1 - side);
    Value *dividend = nullptr;
    Value *divisor = nullptr;
    if (opcode == Instruction::And && isSame(one, &whole)) {
      const Step mask = viewAt(other, block, /*isSigned=*/true);
      const Step inverse = steps.of(Xor, mask, steps.constant(-1));
      return steps.of(And, viewAt(whole, block, /*isSigned=*/true), inverse);
    }
    if (match(operation, m_IRem(m_Value(), m_Specific(&other))) && isSame(one, &whole)) {
      const Step quotient = ofViews(Divide, whole, other, block, opcode == Instruction::SRem);
      // The quotient is anything if the divisor may be zero, and then so is this.
      return steps.of(IfFits, steps.of(Multiply, quotient, at(other, block)), quotient, 63);
    }
    if (opcode == Instruction::Mul && match(one, m_IDiv(m_Value(dividend), m_Value(divisor))) &&
        isSame(dividend, &whole) && isSame(divisor, &other))
      return ofViews(Remainder, whole, other, block,
                     cast<Instruction>(one)->getOpcode() == Instruction::SDiv);
  }
  return std::nullopt;
}

} // namespace lanewise::check
