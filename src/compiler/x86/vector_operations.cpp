#include "compiler/x86/vector_operations.h"

#include "compiler/library/machine_operations.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/VFABIDemangler.h>
#include <llvm/Support/FormatVariadic.h>

#include <array>
#include <optional>

using namespace llvm;

namespace lanewise {
namespace {

struct Operation {
  /// Followed by "_float" or "_double".
  StringRef function;
  /// Of AVX-512. Empty for the one operation of AVX.
  StringRef intrinsic;
  std::optional<unsigned> immediate = std::nullopt;
};

/// A mantissa in [3/4, 3/2), without sign, and NaN for a negative number.
constexpr unsigned kCentredMantissa = 0b1111;
constexpr unsigned kCurrentRounding = 4;
constexpr unsigned kNarrowestBits = 128;

constexpr auto kOperations = std::to_array<Operation>({
    {"rsqrt_estimate", "rsqrt14"},
    {"rough_rsqrt", ""},
    {"scale", "mask.scalef"},
    {"exponent", "mask.getexp"},
    {"mantissa", "mask.getmant", kCentredMantissa},
});

const Operation *findOperation(const Function &function) {
  const auto *found = std::ranges::find(
      kOperations, function.getName().drop_front(kMachineOperationPrefix.size()).rsplit('_').first,
      &Operation::function);
  return found == kOperations.end() ? nullptr : found;
}

/// The operands fill a register exactly.
Value *emitInstruction(IRBuilderBase &builder, const Operation &operation,
                       SmallVector<Value *> arguments) {
  Type *type = arguments[0]->getType();
  if (operation.intrinsic.empty())
    return builder.CreateIntrinsic(type->getPrimitiveSizeInBits() == kNarrowestBits
                                       ? Intrinsic::x86_sse_rsqrt_ps
                                       : Intrinsic::x86_avx_rsqrt_ps_256,
                                   {}, arguments);
  const Intrinsic::ID id =
      Intrinsic::lookupIntrinsicID(formatv("llvm.x86.avx512.{0}.{1}.{2}", operation.intrinsic,
                                           type->getScalarType()->isFloatTy() ? "ps" : "pd",
                                           type->getPrimitiveSizeInBits().getFixedValue())
                                       .str());
  const FunctionType *signature = Intrinsic::getType(builder.getContext(), id);
  if (operation.immediate)
    arguments.push_back(builder.getInt32(*operation.immediate));
  // Then come the result for lanes that are masked off, the mask and, for 512 bits, the rounding.
  arguments.push_back(Constant::getNullValue(type));
  arguments.push_back(Constant::getAllOnesValue(signature->getParamType(arguments.size())));
  if (arguments.size() < signature->getNumParams())
    arguments.push_back(builder.getInt32(kCurrentRounding));
  return builder.CreateIntrinsic(id, {}, arguments);
}

/// Lanes past the vector's end repeat it from the start.
Value *lanesOf(IRBuilderBase &builder, Value *value, unsigned first, unsigned count) {
  const auto *type = dyn_cast<FixedVectorType>(value->getType());
  if (!type)
    return builder.CreateVectorSplat(count, value);
  if (count == type->getNumElements())
    return value;
  SmallVector<int> mask;
  for (unsigned lane : seq(first, first + count))
    mask.push_back(static_cast<int>(lane % type->getNumElements()));
  return builder.CreateShuffleVector(value, mask);
}

} // namespace

Value *emitX86Operation(IRBuilderBase &builder, const Function &operation,
                        ArrayRef<Value *> operands) {
  Type *type = operands[0]->getType();
  const unsigned bits = type->getPrimitiveSizeInBits().getFixedValue();
  const unsigned lanes = bits / type->getScalarSizeInBits();
  const Operation &known = *findOperation(operation);
  const unsigned registerLanes =
      std::clamp(bits, kNarrowestBits, known.intrinsic.empty() ? 256U : 512U) /
      type->getScalarSizeInBits();

  SmallVector<Value *> registers;
  for (unsigned first = 0; first < lanes; first += registerLanes) {
    SmallVector<Value *> parts;
    for (Value *operand : operands)
      parts.push_back(lanesOf(builder, operand, first, registerLanes));
    registers.push_back(emitInstruction(builder, known, parts));
  }
  Value *result = registers.size() == 1 ? registers[0] : concatenateVectors(builder, registers);
  return type->isVectorTy() ? lanesOf(builder, result, 0, lanes)
                            : builder.CreateExtractElement(result, uint64_t{0});
}

} // namespace lanewise
