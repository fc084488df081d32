#include "compiler/arm/neon_operations.h"

#include "compiler/library/machine_operations.h"
#include "compiler/target/by_registers.h"

#include <llvm/IR/IntrinsicsAArch64.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr unsigned kRegisterBits = 128;
constexpr unsigned kRegisterBytes = kRegisterBits / 8;

/// The estimate has 8 bits, and one step doubles them. `fmulx` gives 2 for zero times infinity, and
/// the step is then infinite or 1.5, so that those estimates stay.
Value *estimateRsqrt(IRBuilderBase &builder, Value *real) {
  Value *estimate = builder.CreateUnaryIntrinsic(Intrinsic::aarch64_neon_frsqrte, real);
  Value *step = builder.CreateBinaryIntrinsic(
      Intrinsic::aarch64_neon_frsqrts,
      builder.CreateBinaryIntrinsic(Intrinsic::aarch64_neon_fmulx, real, estimate), estimate);
  return builder.CreateFMul(estimate, builder.CreateUnaryIntrinsic(Intrinsic::fabs, step));
}

Value *dotProduct(IRBuilderBase &builder, Intrinsic::ID id, ArrayRef<Value *> words) {
  Type *sums = words[0]->getType();
  Type *bytes = FixedVectorType::get(builder.getInt8Ty(), kRegisterBytes);
  return builder.CreateIntrinsic(id, {sums, bytes},
                                 {Constant::getNullValue(sums),
                                  builder.CreateBitCast(words[0], bytes),
                                  builder.CreateBitCast(words[1], bytes)});
}

} // namespace

Value *emitNeonOperation(IRBuilderBase &builder, const Function &operation,
                         ArrayRef<Value *> operands) {
  const StringRef name = nameOfMachineOperation(operation);
  return byRegisters(builder, operands, kRegisterBits, [&](ArrayRef<Value *> parts) {
    if (name == "rsqrt_estimate")
      return estimateRsqrt(builder, parts[0]);
    return dotProduct(
        builder, name == "signed_dot" ? Intrinsic::aarch64_neon_sdot : Intrinsic::aarch64_neon_udot,
        parts);
  });
}

Value *pickBytesWithNeon(IRBuilderBase &builder, ArrayRef<Value *> table, Value *indices) {
  // Each reads up to four registers. For an index past them, `tbx` keeps what it was given.
  constexpr std::array kFirst{Intrinsic::aarch64_neon_tbl1, Intrinsic::aarch64_neon_tbl2,
                              Intrinsic::aarch64_neon_tbl3, Intrinsic::aarch64_neon_tbl4};
  constexpr std::array kLater{Intrinsic::aarch64_neon_tbx1, Intrinsic::aarch64_neon_tbx2,
                              Intrinsic::aarch64_neon_tbx3, Intrinsic::aarch64_neon_tbx4};
  return byRegisters(builder, indices, kRegisterBits, [&](ArrayRef<Value *> parts) {
    Type *type = parts[0]->getType();
    Value *picked = nullptr;
    for (size_t first = 0; first < table.size(); first += kFirst.size()) {
      const ArrayRef<Value *> piece = table.drop_front(first).take_front(kFirst.size());
      SmallVector<Value *> operands(picked ? 1 : 0, picked);
      append_range(operands, piece);
      operands.push_back(
          builder.CreateSub(parts[0], ConstantInt::get(type, first * kRegisterBytes)));
      picked =
          builder.CreateIntrinsic((picked ? kLater : kFirst)[piece.size() - 1], {type}, operands);
    }
    return picked;
  });
}

} // namespace lanewise
