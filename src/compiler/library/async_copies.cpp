// The work-items of a group share an asynchronous copy among them, and finish their shares at once.
// Waiting is then a barrier, and events carry nothing.
#include "compiler/library/expanders.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr unsigned kLocalAndGlobalFence = 3;

/// Calls a function that is lowered after linking.
CallInst *callByName(const BuiltinCall &call, StringRef symbol, Type *result,
                     ArrayRef<Value *> arguments) {
  const auto types = to_vector(map_range(arguments, [](Value *each) { return each->getType(); }));
  FunctionCallee callee = call.instruction.getModule()->getOrInsertFunction(
      symbol, FunctionType::get(result, types, false));
  auto &function = cast<Function>(*callee.getCallee());
  function.setCallingConv(call.instruction.getCallingConv());
  function.setConvergent();
  return emitCall(call.builder, function, arguments);
}

Value *emitGroupSize(const BuiltinCall &call, Type *sizeType) {
  IRBuilderBase &builder = call.builder;
  Value *size = ConstantInt::get(sizeType, 1);
  for (unsigned dimension : seq(3U))
    size = builder.CreateMul(
        callByName(call, "_Z14get_local_sizej", sizeType, builder.getInt32(dimension)), size);
  return size;
}

//   for (first = 0; first < count; first += groupSize)
//     if (first + id < count) copy element first + id
//
// All work-items make the same trips, so the loop is uniform and its accesses are consecutive.
Value *expandCopy(const BuiltinCall &call) {
  IRBuilderBase &builder = call.builder;
  const ParameterType &destination = call.parameter(0);
  Type *element = withWidth(destination.scalar->in(builder.getContext()),
                            destination.width == 3 ? 4 : destination.width);
  Value *count = call.operand(2);
  Type *sizeType = count->getType();
  Value *one = ConstantInt::get(sizeType, 1);
  Value *globalStride = call.operandCount() == 5 ? call.operand(3) : one;
  const bool writesLocal = StringRef(destination.spelling).contains("AS3");
  Value *id = callByName(call, "_Z19get_local_linear_idv", sizeType, {});
  Value *groupSize = emitGroupSize(call, sizeType);

  BasicBlock *before = call.instruction.getParent();
  BasicBlock *after = before->splitBasicBlock(call.instruction.getIterator());
  BasicBlock *loop = BasicBlock::Create(builder.getContext(), "copy", before->getParent(), after);
  before->getTerminator()->setSuccessor(0, loop);

  builder.SetInsertPoint(loop);
  PHINode *first = builder.CreatePHI(sizeType, 2);
  Value *index = builder.CreateAdd(first, id);
  Value *hasElement = builder.CreateICmpULT(index, count);
  auto *next = cast<Instruction>(builder.CreateAdd(first, groupSize));
  builder.CreateCondBr(builder.CreateICmpULT(next, count), loop, after);
  first->addIncoming(ConstantInt::get(sizeType, 0), before);
  first->addIncoming(next, loop);

  builder.SetInsertPoint(SplitBlockAndInsertIfThen(hasElement, next->getIterator(), false));
  Value *globalIndex = builder.CreateMul(index, globalStride);
  Value *from =
      builder.CreateInBoundsGEP(element, call.operand(1), writesLocal ? globalIndex : index);
  Value *to =
      builder.CreateInBoundsGEP(element, call.operand(0), writesLocal ? index : globalIndex);
  builder.CreateStore(builder.CreateLoad(element, from), to);
  return call.operand(call.operandCount() - 1);
}

Value *expandWait(const BuiltinCall &call) {
  return callByName(call, "_Z7barrierj", call.builder.getVoidTy(),
                    call.builder.getInt32(kLocalAndGlobalFence));
}

} // namespace

Expander findAsyncCopy(const Signature &signature) {
  const size_t count = signature.parameters.size();
  if (count == 0 || !signature.parameters[0].scalar)
    return nullptr;
  if ((signature.name == "async_work_group_copy" && count == 4) ||
      (signature.name == "async_work_group_strided_copy" && count == 5))
    return expandCopy;
  if (signature.name == "wait_group_events")
    return expandWait;
  // A hint, and the processor's own prefetcher sees the consecutive accesses that follow.
  if (signature.name == "prefetch")
    return [](const BuiltinCall &) { return nullptr; };
  return nullptr;
}

} // namespace lanewise
