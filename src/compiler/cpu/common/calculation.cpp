#include "compiler/cpu/common/calculation.h"

#include "compiler/simd/analysis/shape_rules.h"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

Value *copyOnce(Value *value, IRBuilderBase &builder, Substitution substitute,
                DenseMap<Value *, Value *> &copies) {
  if (Value *given = substitute(value))
    return given;
  auto *step = dyn_cast<Instruction>(value);
  if (!step || copies.contains(value))
    return step ? copies[value] : value;
  if (!isCalculation(*step))
    return nullptr;
  SmallVector<Value *> operands;
  for (Value *operand : step->operands())
    if (!operands.emplace_back(copyOnce(operand, builder, substitute, copies)))
      return nullptr;
  Instruction *copy = builder.Insert(step->clone());
  copy->dropPoisonGeneratingAnnotations();
  copy->setDebugLoc({});
  for (const auto [index, operand] : enumerate(operands))
    copy->setOperand(index, operand);
  return copies[value] = copy;
}

} // namespace

bool isCalculation(const Instruction &step) {
  return simd::hasShapeRule(step) && isSafeToSpeculativelyExecute(&step);
}

Value *copyCalculation(Value *value, IRBuilderBase &builder, Substitution substitute) {
  DenseMap<Value *, Value *> copies;
  return copyOnce(value, builder, substitute, copies);
}

} // namespace lanewise::cpu
