#include "compiler/cpu/prepare/hidden_constants.h"

#include "compiler/kernel/collectives.h"
#include "compiler/kernel/implicit_values.h"
#include "compiler/support/arithmetic_fence.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

constexpr unsigned kDeepestCalculation = 8;

bool isFloat(const Value *value) { return value->getType()->isFPOrFPVectorTy(); }

/// Whether an integer is calculated from nothing but arguments, sizes and literals.
bool isFixedByLaunch(const Value *value, unsigned depth = 0) {
  if (const std::optional<ImplicitQuery> query = asImplicitQuery(*value))
    return !is_contained({ImplicitValue::LocalId, ImplicitValue::GroupId, ImplicitValue::GlobalId},
                         query->value);
  if (!isa<BinaryOperator, CastInst, ICmpInst, SelectInst>(value))
    return isa<Constant, llvm::Argument>(value) && !isFloat(value);
  return depth < kDeepestCalculation &&
         all_of(
             cast<User>(value)->operands(),
             [&](const Value *operand) { return isFixedByLaunch(operand, depth + 1); });
}

bool convertsLaunchValue(const Instruction &instruction) {
  return isa<SIToFPInst, UIToFPInst, BitCastInst>(instruction) && isFloat(&instruction) &&
         !isa<Constant>(instruction.getOperand(0)) && isFixedByLaunch(instruction.getOperand(0));
}

/// Whether this gives a float that the processor's mode affects. It does not where bits only move.
bool obeysMode(const Value &value) {
  if (const auto *call = dyn_cast<IntrinsicInst>(&value))
    return isFloat(call) && call->doesNotAccessMemory() &&
           !is_contained({Intrinsic::fabs, Intrinsic::copysign, Intrinsic::arithmetic_fence},
                         call->getIntrinsicID());
  return isa<FPExtInst, FPTruncInst>(value) || (isa<BinaryOperator>(value) && isFloat(&value));
}

/// A load may be replaced by what was stored, so stored values are hidden too.
bool isNeverConstant(const Value *value) {
  if (const auto *load = dyn_cast<LoadInst>(value))
    return is_contained({AddressSpace::Global, AddressSpace::Local},
                        static_cast<AddressSpace>(load->getPointerAddressSpace()));
  if (isa<ExtractElementInst>(value) || (isa<UnaryOperator>(value) && isFloat(value)))
    return isNeverConstant(cast<User>(value)->getOperand(0));
  return isa<llvm::Argument>(value) || isArithmeticFence(*value) || obeysMode(*value);
}

void fenceOperands(Instruction &instruction, function_ref<bool(const Value *)> isWanted) {
  IRBuilder<> builder(&instruction);
  for (Use &operand : instruction.operands())
    if (isWanted(operand))
      operand.set(emitArithmeticFence(builder, operand));
}

Value *emitHiddenZero(IRBuilderBase &builder, Type *type) {
  return emitArithmeticFence(builder, ConstantFP::getZero(type));
}

/// As the range test of a cast does, which useNativeCasts() must still recognise.
bool onlyGuardsIntegers(const FCmpInst &comparison) {
  return all_of(comparison.users(), [](const User *user) {
    return isa<SelectInst>(user) && user->getType()->getScalarSizeInBits() > 1 && !isFloat(user) &&
           isa<Constant>(user->getOperand(2));
  });
}

/// A comparison and a choice of one of its operands may merge into x86's minimum, which flushes
/// where the choice would not. Fences alone do not part them, as LLVM moves those into a choice. So
/// one side has zero added, which for a literal is done outside any loop.
void separateFromChoices(FCmpInst &comparison) {
  if (comparison.getOperand(0) == comparison.getOperand(1) || onlyGuardsIntegers(comparison))
    return;
  IRBuilder<> builder(&comparison);
  Use &side = comparison.getOperandUse(isa<Constant>(comparison.getOperand(0)) ? 0 : 1);
  side.set(builder.CreateFAdd(emitArithmeticFence(builder, side),
                              emitHiddenZero(builder, side->getType())));
}

void hideFromFlushing(Instruction &instruction, Denormals denormals) {
  if (auto *comparison = dyn_cast<FCmpInst>(&instruction);
      comparison && denormals != Denormals::FlushResults)
    separateFromChoices(*comparison);
  const bool computes = obeysMode(instruction);
  const bool mayCancel = isa<FPExtInst, FPTruncInst>(instruction);
  if (computes || isa<StoreInst>(instruction) || asCollective(instruction))
    fenceOperands(instruction, [&](const Value *operand) {
      // Whether adding zero is dropped depends on what is known of the other operand's sign.
      const bool isSafeLiteral = isa<Constant>(operand) && !cast<Constant>(operand)->isZeroValue();
      return isFloat(operand) &&
             (mayCancel || !(isNeverConstant(operand) || (computes && isSafeLiteral)));
    });
}

/// Even moving a negation changes which way a result rounds, so each operation is isolated.
void hideFromRounding(Instruction &instruction) {
  const bool convertsInteger = isa<SIToFPInst, UIToFPInst>(instruction);
  if (!convertsInteger && !asCollective(instruction) && !obeysMode(instruction))
    return;
  fenceOperands(instruction, [&](const Value *operand) {
    return convertsInteger || (isFloat(operand) && !isArithmeticFence(*operand));
  });
  if (isFloat(&instruction))
    fenceResult(instruction);
}

/// Without AVX-512, this conversion ends in a subtraction, and rounding down makes that -0 for 0.
void keepZeroPositive(UIToFPInst &conversion) {
  IRBuilder<> builder(conversion.getNextNode());
  const SmallVector<Use *> uses(make_pointer_range(conversion.uses()));
  Value *zero = emitHiddenZero(builder, conversion.getType());
  Value *result =
      builder.CreateSelect(builder.CreateIsNull(conversion.getOperand(0)), zero, &conversion);
  for (Use *use : uses)
    use->set(result);
}

} // namespace

void hideConstants(Function &function, const FloatMode &mode) {
  for (Instruction *instruction : to_vector(make_pointer_range(instructions(function)))) {
    if (convertsLaunchValue(*instruction))
      fenceResult(*instruction);
    if (!mode.roundsToNearest())
      hideFromRounding(*instruction);
    if (mode.f32.denormals != Denormals::Keep)
      hideFromFlushing(*instruction, mode.f32.denormals);
    if (auto *conversion = dyn_cast<UIToFPInst>(instruction);
        conversion && mode.f32.rounding == Rounding::Down)
      keepZeroPositive(*conversion);
  }
}

} // namespace lanewise::cpu
