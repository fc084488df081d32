#include "compiler/cpu/common/runtime_calls.h"

#include "abi/runtime_calls.h"
#include "compiler/kernel/builtin_calls.h"
#include "compiler/kernel/implicit_values.h"

#include <numeric>

using namespace llvm;

namespace lanewise::cpu {
namespace {

constexpr unsigned kWordBytes = 8;
/// Of a double16.
constexpr unsigned kMostOperandBytes = 128;

CallInst *emitCall(IRBuilderBase &builder, Value *runtimeCalls, size_t offset, FunctionType *type,
                   ArrayRef<Value *> arguments) {
  LoadInst *function = builder.CreateLoad(
      builder.getPtrTy(),
      builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), runtimeCalls, offset));
  function->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder.getContext(), {}));
  CallInst *call = builder.CreateCall(type, function, arguments);
  call->setDoesNotThrow();
  return call;
}

/// Vectors go in words too, as C cannot read them from a variable list.
PrintOperand passOperand(IRBuilderBase &builder, Value *operand, SmallVectorImpl<Value *> &words) {
  Type *type = operand->getType();
  if (type->isPointerTy()) {
    words.push_back(operand);
    return {kWordBytes, true};
  }
  const uint64_t bits = type->getPrimitiveSizeInBits();
  if (bits == 0 || bits > 8 * kMostOperandBytes)
    return passOperand(builder, builder.getInt32(0), words);
  const auto count = static_cast<unsigned>(divideCeil(bits, 8 * kWordBytes));
  if (const auto *vector = dyn_cast<FixedVectorType>(type); vector && count > 1) {
    const unsigned each = 8 * kWordBytes / vector->getScalarSizeInBits();
    SmallVector<int> padded(count * each, 0);
    std::iota(padded.begin(), padded.begin() + vector->getNumElements(), 0);
    operand = builder.CreateShuffleVector(operand, padded);
  } else {
    operand = builder.CreateZExt(builder.CreateBitCast(operand, builder.getIntNTy(bits)),
                                 builder.getIntNTy(count * 8 * kWordBytes));
  }
  operand = builder.CreateBitCast(operand, FixedVectorType::get(builder.getInt64Ty(), count));
  for (unsigned word = 0; word < count; ++word)
    words.push_back(builder.CreateFreeze(builder.CreateExtractElement(operand, word)));
  return {static_cast<uint8_t>(divideCeil(bits, 8)), false};
}

Value *emitPrint(IRBuilderBase &builder, CallInst &call) {
  SmallVector<Value *> arguments{call.getArgOperand(0), nullptr};
  std::vector<PrintOperand> operands;
  for (Value *operand : drop_begin(call.args()))
    operands.push_back(passOperand(builder, operand, arguments));
  operands.push_back({});
  arguments[1] = builder.CreateGlobalString(
      {reinterpret_cast<const char *>(operands.data()), operands.size() * sizeof(PrintOperand)},
      "printf.operands", static_cast<unsigned>(AddressSpace::Constant), nullptr, /*AddNull=*/false);
  auto *type = FunctionType::get(builder.getInt32Ty(),
                                 {arguments[0]->getType(), arguments[1]->getType()}, true);
  return emitCall(builder, emitImplicitQuery(builder, {ImplicitValue::RuntimeCalls}),
                  offsetof(RuntimeCalls, print), type, arguments);
}

} // namespace

Value *callRuntime(IRBuilderBase &builder, size_t offset, Type *result,
                   ArrayRef<Value *> arguments) {
  const auto types = to_vector(map_range(arguments, [](Value *each) { return each->getType(); }));
  return emitCall(builder, emitImplicitQuery(builder, {ImplicitValue::RuntimeCalls}), offset,
                  FunctionType::get(result, types, false), arguments);
}

void lowerPrintfToCalls(Module &module) {
  replaceBuiltinCalls(module, [](const BuiltinName &builtin) -> CallLowering {
    return builtin.name == "printf" ? emitPrint : nullptr;
  });
}

void emitStallCall(IRBuilderBase &builder, Value *runtimeCalls) {
  emitCall(builder, runtimeCalls, offsetof(RuntimeCalls, stall),
           FunctionType::get(builder.getVoidTy(), false), {});
}

} // namespace lanewise::cpu
