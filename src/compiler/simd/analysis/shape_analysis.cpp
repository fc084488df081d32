#include "compiler/simd/analysis/shape_analysis.h"

#include "compiler/simd/analysis/access_groups.h"
#include "compiler/simd/analysis/full_iterations.h"
#include "compiler/support/llvm_passes.h"
#include "compiler/support/reducible.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace lanewise::simd {
namespace {

/// Whether instances that agree on the operands agree on the result, and one may stand for all.
bool isFunctionOfOperands(const Instruction &instruction) {
  if (const auto *load = dyn_cast<LoadInst>(&instruction))
    return load->isSimple();
  return !instruction.mayWriteToMemory() && !isa<AllocaInst>(instruction);
}

/// The shape that all parts of a linear whole have, if they have one.
std::optional<Shape> shapeOfParts(const Shape &whole, const Chunk &chunk) {
  if (!whole.hasBase())
    return std::nullopt;
  Shape shape =
      Shape::linear(whole.base, chunk.lanes, [&](unsigned lane) { return whole.offset(lane); });
  if (whole.offsets.empty() || !shape.hasBase())
    return whole.offsets.empty() ? std::optional(whole) : std::nullopt;
  const auto firstOf = [&](unsigned part) { return whole.offset(part * chunk.lanes); };
  for (unsigned part = 1; part < chunk.parts(); ++part) {
    for (unsigned lane = 0; lane < chunk.lanes; ++lane)
      if (whole.offset(part * chunk.lanes + lane) != firstOf(part) + shape.offset(lane))
        return std::nullopt;
    const APInt distance(whole.base.getBitWidth(), firstOf(part), true);
    shape.base =
        shape.base.intersectWith(KnownBits::add(whole.base, KnownBits::makeConstant(distance)));
    if (firstOf(part) != firstOf(chunk.representative(part, kRows)))
      shape.axes |= kColumns;
    if (firstOf(part) != firstOf(chunk.representative(part, kColumns)))
      shape.axes |= kRows;
  }
  return shape;
}

/// High bits of a counter would otherwise become unknown one sweep at a time.
void forgetHighBits(KnownBits &known) {
  const APInt low =
      APInt::getLowBitsSet(known.getBitWidth(), (known.Zero | known.One).countr_one());
  known.Zero &= low;
  known.One &= low;
}

} // namespace

void normaliseControlFlow(Function &function) {
  removeUnreachableBlocks(function);
  makeReducible(function);
  runLlvmPasses(function, "lower-switch,loop-simplify,lcssa", nullptr);
}

void normaliseLoops(Function &function) {
  removeUnreachableBlocks(function);
  makeReducible(function);
  runLlvmPasses(function, "loop-simplify,lcssa", nullptr);
}

bool isHint(const Instruction &instruction) {
  return isa<AssumeInst, NoAliasScopeDeclInst, LifetimeIntrinsic>(instruction);
}

bool hasLastingEffect(const Instruction &instruction) {
  return instruction.mayWriteToMemory() && !instruction.hasMetadata(kRepeatable) &&
         !isHint(instruction);
}

ShapeAnalysis::ShapeAnalysis(Function &function, Chunk chunk)
    : chunk_(std::move(chunk)), flow_(function) {
  for (const Argument &argument : function.args()) {
    Shape shape = chunk_.arguments[argument.getArgNo()];
    shape.axes &= chunk_.allAxes();
    facts_[&argument] = {{shape},
                         chunk_.parts() > 1 ? chunk_.wholeArguments[argument.getArgNo()]
                                            : Shape::varying()};
  }
  if (chunk_.mayDecline)
    findEarlyGuesses();
  do {
    while (sweep()) {
    }
  } while (flow_.update([&](const BranchInst &branch) { return diverges(branch); }));
}

const ShapeAnalysis::Facts &ShapeAnalysis::factsOf(const Value *value) const {
  const auto [entry, isNew] = facts_.try_emplace(value);
  if (!isNew)
    return entry->second;
  if (isa<Instruction>(value))
    return entry->second = {{Shape{}}, Shape{}};
  const auto *integer = dyn_cast<ConstantInt>(value);
  return entry->second = withWholeShape({Shape::uniform(
             integer ? KnownBits::makeConstant(integer->getValue()) : baseBits(value->getType()))});
}

ShapeAnalysis::Facts ShapeAnalysis::withWholeShape(Derivation derivation) const {
  const Shape &shape = derivation.shape;
  if (chunk_.parts() == 1 || !shape.isLinear() || shape.axes != 0)
    return {std::move(derivation)};
  Shape whole = shape;
  for (unsigned part = 1; part < chunk_.parts(); ++part)
    whole.offsets.append(shape.offsets);
  return {std::move(derivation), std::move(whole)};
}

void ShapeAnalysis::findEarlyGuesses() {
  DenseSet<const Instruction *> early;
  SmallVector<const Value *> wanted;
  bool isEarly = true;
  for (const Node &node : flow_.nodes()) {
    isEarly &= !node.loop;
    if (!node.block)
      continue;
    for (const Instruction &instruction : *node.block) {
      isEarly &= !hasLastingEffect(instruction);
      if (isEarly)
        early.insert(&instruction);
      if (isa<BranchInst>(instruction))
        wanted.push_back(&instruction);
      else if (const Value *address = getLoadStorePointerOperand(&instruction))
        wanted.push_back(address);
    }
  }

  DenseSet<const Instruction *> seen;
  while (!wanted.empty()) {
    const auto *instruction = dyn_cast<Instruction>(wanted.pop_back_val());
    if (!instruction || isa<LoadInst>(instruction) || instruction->getType()->isFloatingPointTy() ||
        !seen.insert(instruction).second)
      continue;
    if (early.contains(instruction))
      earlyGuesses_.insert(instruction);
    append_range(wanted, baseOperands(*instruction));
  }
}

SmallVector<Value *, 4> ShapeAnalysis::baseOperands(const Instruction &instruction) const {
  SmallVector<Value *, 4> operands(instruction.operands());
  if (const auto *address = dyn_cast<GetElementPtrInst>(&instruction))
    for (Value *&index : drop_begin(operands))
      if (!shapeOf(index).isUniform())
        index = narrowIndex(*address, index, chunk_.smallObjects);
  return operands;
}

bool ShapeAnalysis::sweep() {
  bool changed = false;
  for (const Node &node : flow_.nodes()) {
    if (!node.block)
      continue;
    for (const Instruction &instruction : *node.block) {
      if (instruction.isTerminator())
        continue;
      const auto *phi = dyn_cast<PHINode>(&instruction);
      std::optional<Facts> facts = phi ? merge(*phi) : deriveWhole(instruction);
      if (!facts)
        facts = withWholeShape(derive(instruction));
      changed |= facts->derivation.shape != shapeOf(&instruction) ||
                 facts->whole != wholeShapeOf(&instruction);
      facts_[&instruction] = std::move(*facts);
    }
  }
  return changed;
}

ShapeAnalysis::Facts ShapeAnalysis::merge(const PHINode &phi) const {
  const Node &node = flow_.nodeOf(phi.getParent());
  const auto joinIncoming = [&](const Shape &(ShapeAnalysis::*lookUp)(const Value *) const) {
    const Shape &before = (this->*lookUp)(&phi);
    Shape shape = before;
    for (const Value *incoming : phi.incoming_values())
      shape = shape.join((this->*lookUp)(incoming));
    if (node.isJoin || shape.guarded)
      shape = shape.join(Shape::varying());
    if (node.loop && shape.hasBase() && before.hasBase() && shape.base != before.base)
      forgetHighBits(shape.base);
    return shape;
  };
  Facts facts{{joinIncoming(&ShapeAnalysis::shapeOf)}, joinIncoming(&ShapeAnalysis::wholeShapeOf)};
  if (node.isJoin)
    facts.derivation.shape.axes = chunk_.allAxes();
  return facts;
}

std::optional<ShapeAnalysis::Facts>
ShapeAnalysis::deriveWhole(const Instruction &instruction) const {
  if (chunk_.parts() == 1 || !hasShapeRule(instruction))
    return std::nullopt;
  const SmallVector<Value *, 4> operands = baseOperands(instruction);
  if (!all_of(operands, [&](const Value *operand) { return wholeShapeOf(operand).isLinear(); }) ||
      all_of(operands, [&](const Value *operand) { return shapeOf(operand).axes == 0; }))
    return std::nullopt;
  const auto lookUp = [&](const Value *value) -> const Shape & { return wholeShapeOf(value); };
  Derivation whole =
      deriveShape(instruction, {chunk_.lanes * chunk_.parts(), chunk_.smallObjects, lookUp});
  if (whole.assumption != Assumption::None &&
      (whole.shape.isClipped || !earlyGuesses_.contains(&instruction)))
    return std::nullopt;
  std::optional<Shape> part = shapeOfParts(whole.shape, chunk_);
  if (!part)
    return std::nullopt;
  Facts facts{whole, whole.shape};
  facts.derivation.shape = std::move(*part);
  facts.derivation.testsWholeChunk = true;
  return facts;
}

Derivation ShapeAnalysis::derive(const Instruction &instruction) const {
  if (isBoundVote(instruction))
    return {Shape::uniform(1)};
  PartAxes axes = 0;
  bool guarded = false;
  bool isClipped = false;
  bool isErratic = false;
  bool haveBases = true;
  bool areUniform = true;
  bool areWhole = true;
  for (const Value *operand : baseOperands(instruction)) {
    const Shape &shape = shapeOf(operand);
    axes |= shape.axes;
    guarded |= shape.guarded;
    isClipped |= shape.isClipped;
    isErratic |= shape.isErratic;
    haveBases &= shape.hasBase();
    areUniform &= shape.isUniform();
    areWhole &= wholeShapeOf(operand).isLinear();
  }

  Derivation result;
  const CallModel::Result model = chunk_.modelOf(instruction);
  const Shape unknownUniform = Shape::uniform(baseBits(instruction.getType()));
  if (model != CallModel::Result::NotModelled && instruction.mayReadOrWriteMemory()) {
    // The outcome depends on which lanes are on.
    axes = chunk_.allAxes();
    isErratic = true;
    if (model == CallModel::Result::Uniform)
      result.shape = unknownUniform;
  } else if (!isFunctionOfOperands(instruction)) {
    if (!isa<StoreInst>(instruction) || instruction.isAtomic())
      axes = chunk_.allAxes();
  } else if (axes != 0 && isa<CallInst, LoadInst>(instruction) && !isPlainAccess(instruction) &&
             !isSafeToSpeculativelyExecute(&instruction)) {
    // Run once for a part that has no lanes on, it would have wild operands.
  } else if (areUniform && instruction.mayReadFromMemory()) {
    result.shape = unknownUniform;
    isErratic = axes != 0;
  } else if (areUniform || (haveBases && hasShapeRule(instruction))) {
    const auto lookUp = [&](const Value *value) -> const Shape & { return shapeOf(value); };
    result = deriveShape(instruction, {chunk_.lanes, chunk_.smallObjects, lookUp});
    // deriveWhole has passed over a guess that would fail in too many chunks.
    const bool isRejected = axes != 0 && areWhole && isa<ICmpInst>(instruction);
    isErratic |= isRejected;
    const bool guesses = result.assumption != Assumption::None;
    result.shape.isClipped = result.shape.hasBase() && (result.shape.isClipped || isClipped);
    result.shape.guarded =
        result.shape.hasBase() && (guarded || (guesses && (isRejected || result.shape.isClipped ||
                                                           !earlyGuesses_.contains(&instruction))));
  }
  result.shape.axes = axes;
  result.shape.isErratic = isErratic;
  return result;
}

bool ShapeAnalysis::diverges(const BranchInst &branch) const {
  const Shape &condition = shapeOf(branch.getCondition());
  if (!condition.isUniform())
    return true;
  return condition.axes != 0 && (condition.isErratic || !earlyGuesses_.contains(&branch));
}

bool ShapeAnalysis::isInsistedOn(const Instruction &instruction) const {
  if (const auto *branch = dyn_cast<BranchInst>(&instruction)) {
    const Node &node = flow_.nodeOf(branch->getParent());
    return node.edges.size() == 2 && !node.isDivergent && shapeOf(branch->getCondition()).axes;
  }
  const Derivation &derivation = derivationOf(&instruction);
  return derivation.assumption != Assumption::None && derivation.shape.isLinear();
}

bool ShapeAnalysis::insistsOnAnything() const {
  return any_of(earlyGuesses_, [&](const Instruction *guess) { return isInsistedOn(*guess); });
}

} // namespace lanewise::simd
