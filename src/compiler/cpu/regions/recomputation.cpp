#include "compiler/cpu/regions/recomputation.h"

#include "compiler/support/tally.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::cpu {
namespace {

const Tally kSplitCounters("split-counters");
const Tally kRecomputedValues("recomputed-values");

constexpr size_t kLongestRecipe = 48;

bool isIndexArithmetic(const Instruction &instruction) {
  return simd::hasShapeRule(instruction) && !isa<FreezeInst>(instruction);
}

/// The instructions that compute a value, operands first.
class Recipe {
public:
  Recipe(const simd::ShapeAnalysis &group, bool opensUniforms)
      : group_(group), opensUniforms_(opensUniforms) {}

  bool add(Instruction &step, size_t depth = 0) {
    if (!isIndexArithmetic(step) || depth > kLongestRecipe)
      return false;
    for (Value *operand : step.operands()) {
      auto *earlier = dyn_cast<Instruction>(operand);
      if (earlier && !steps_.contains(earlier) && !isIngredient(*earlier) &&
          !add(*earlier, depth + 1))
        return false;
    }
    steps_.insert(&step);
    return steps_.size() <= kLongestRecipe;
  }

  Value *emit(BasicBlock &block) const {
    const BasicBlock::iterator place = block.getFirstInsertionPt();
    SmallDenseMap<Value *, Value *> copies;
    for (Instruction *step : steps_) {
      Instruction *copy = step->clone();
      for (Use &operand : copy->operands())
        operand.set(copies.lookup_or(operand, operand));
      copy->insertInto(&block, place);
      copies[step] = copy;
    }
    return copies[steps_.back()];
  }

private:
  bool isIngredient(const Instruction &value) const {
    return group_.shapeOf(&value).isUniform() &&
           (!opensUniforms_ || !isIndexArithmetic(value) || value.isIntDivRem());
  }

  const simd::ShapeAnalysis &group_;
  bool opensUniforms_;
  SmallSetVector<Instruction *, 16> steps_;
};

/// Opening uniform operands too shows which addresses are a constant apart.
std::optional<Recipe> findRecipe(Instruction &value, const simd::ShapeAnalysis &group) {
  if (value.isIntDivRem() && group.shapeOf(&value).isUniform())
    return std::nullopt;
  for (const bool opensUniforms : {true, false})
    if (Recipe recipe(group, opensUniforms); recipe.add(value))
      return recipe;
  return std::nullopt;
}

/// Whether `value` is `counter` plus uniform amounts.
bool stepsUniformly(Value *value, const PHINode &counter, const simd::ShapeAnalysis &group) {
  const auto isUniform = [&](const Value *operand) { return group.shapeOf(operand).isUniform(); };
  while (value != &counter) {
    auto *step = dyn_cast<Instruction>(value);
    if (!step || !(isa<GetElementPtrInst>(step) || match(step, m_AddLike(m_Value(), m_Value())) ||
                   (step->getOpcode() == Instruction::Sub && isUniform(step->getOperand(1)))))
      return false;
    const auto moving =
        to_vector(make_filter_range(step->operand_values(), std::not_fn(isUniform)));
    if (moving.size() != 1 || moving[0]->getType() != counter.getType())
      return false;
    value = moving[0];
  }
  return true;
}

/// Repeats the steps from `counter` to `value` on `distance`, an integer.
Value *emitSteps(IRBuilderBase &builder, Value *value, PHINode &counter, Value *distance,
                 const simd::ShapeAnalysis &group) {
  if (value == &counter)
    return distance;
  auto *step = cast<Instruction>(value);
  const unsigned moving = group.shapeOf(step->getOperand(0)).isUniform() ? 1 : 0;
  Value *before = emitSteps(builder, step->getOperand(moving), counter, distance, group);
  if (isa<GetElementPtrInst>(step))
    return builder.CreateAdd(before, emitGEPOffset(&builder, step->getDataLayout(), step));
  Value *amount = step->getOperand(1 - moving);
  return step->getOpcode() == Instruction::Sub ? builder.CreateSub(before, amount)
                                               : builder.CreateAdd(before, amount);
}

void splitCounter(PHINode &counter, const Loop &loop, const simd::ShapeAnalysis &group) {
  BasicBlock *header = loop.getHeader();
  Value *start = counter.getIncomingValueForBlock(loop.getLoopPreheader());
  IRBuilder<> builder(header, header->begin());
  const bool isPointer = counter.getType()->isPointerTy();
  PHINode *distance = builder.CreatePHI(isPointer ? builder.getInt64Ty() : counter.getType(), 2);
  distance->addIncoming(Constant::getNullValue(distance->getType()), loop.getLoopPreheader());
  builder.SetInsertPoint(loop.getLoopLatch()->getTerminator());
  distance->addIncoming(emitSteps(builder, counter.getIncomingValueForBlock(loop.getLoopLatch()),
                                  counter, distance, group),
                        loop.getLoopLatch());
  builder.SetInsertPoint(header->getFirstInsertionPt());
  counter.replaceAllUsesWith(isPointer ? builder.CreateGEP(builder.getInt8Ty(), start, distance)
                                       : builder.CreateAdd(start, distance));
}

} // namespace

BasicBlock *blockOf(const Use &use) {
  auto *user = cast<Instruction>(use.getUser());
  const auto *phi = dyn_cast<PHINode>(user);
  return phi ? phi->getIncomingBlock(use) : user->getParent();
}

void splitCounters(Function &function, ArrayRef<Barrier> barriers,
                   const simd::ShapeAnalysis &group) {
  SmallVector<std::pair<PHINode *, const Loop *>> counters;
  for (BasicBlock &block : function) {
    const Loop *loop = group.flow().nodeOf(&block).loop;
    if (!loop ||
        none_of(barriers, [&](const Barrier &barrier) { return loop->contains(barrier.block); }))
      continue;
    for (PHINode &phi : block.phis())
      if (phi.getType()->isIntOrPtrTy() && !group.shapeOf(&phi).isUniform() &&
          stepsUniformly(phi.getIncomingValueForBlock(loop->getLoopLatch()), phi, group))
        counters.emplace_back(&phi, loop);
  }
  kSplitCounters.add(counters.size());
  for (const auto &[counter, loop] : counters)
    splitCounter(*counter, *loop, group);
  for (const auto &[counter, loop] : counters)
    counter->eraseFromParent();
}

void recomputeAtUses(ArrayRef<Instruction *> values, const simd::ShapeAnalysis &group) {
  // All recipes are found first, because the analysis knows nothing of the copies.
  std::vector<std::pair<Instruction *, Recipe>> recipes;
  for (Instruction *value : values)
    if (std::optional<Recipe> recipe = findRecipe(*value, group))
      recipes.emplace_back(value, std::move(*recipe));

  kRecomputedValues.add(recipes.size());
  SmallVector<std::pair<Use *, Value *>> replacements;
  for (const auto &[value, recipe] : recipes) {
    SmallDenseMap<BasicBlock *, Value *> copies{{value->getParent(), value}};
    for (Use *use : to_vector(make_pointer_range(value->uses()))) {
      Value *&copy = copies[blockOf(*use)];
      if (!copy)
        copy = recipe.emit(*blockOf(*use));
      replacements.emplace_back(use, copy);
    }
  }
  for (const auto &[use, copy] : replacements)
    use->set(copy);
}

} // namespace lanewise::cpu
