#include "compiler/x86/vector_operations.h"

#include "compiler/library/machine_operations.h"
#include "compiler/target/by_registers.h"

#include <llvm/IR/IntrinsicsX86.h>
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

} // namespace

Value *emitX86Operation(IRBuilderBase &builder, const Function &operation,
                        ArrayRef<Value *> operands) {
  const Operation &known =
      *std::ranges::find(kOperations, nameOfMachineOperation(operation), &Operation::function);
  return byRegisters(
      builder, operands, known.intrinsic.empty() ? 256 : 512,
      [&](ArrayRef<Value *> parts) { return emitInstruction(builder, known, to_vector(parts)); });
}

} // namespace lanewise
