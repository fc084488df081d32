#include "compiler/target/by_registers.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr unsigned kNarrowestBits = 128;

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

Value *byRegisters(IRBuilderBase &builder, ArrayRef<Value *> operands, unsigned widestBits,
                   RegisterOperation operation) {
  Type *type = operands[0]->getType();
  const unsigned bits = type->getPrimitiveSizeInBits().getFixedValue();
  const unsigned lanes = bits / type->getScalarSizeInBits();
  const unsigned registerLanes =
      std::clamp(bits, kNarrowestBits, widestBits) / type->getScalarSizeInBits();

  SmallVector<Value *> registers;
  for (unsigned first = 0; first < lanes; first += registerLanes) {
    SmallVector<Value *> parts;
    for (Value *operand : operands)
      parts.push_back(lanesOf(builder, operand, first, registerLanes));
    registers.push_back(operation(parts));
  }
  Value *result = registers.size() == 1 ? registers[0] : concatenateVectors(builder, registers);
  return type->isVectorTy() ? lanesOf(builder, result, 0, lanes)
                            : builder.CreateExtractElement(result, uint64_t{0});
}

} // namespace lanewise
