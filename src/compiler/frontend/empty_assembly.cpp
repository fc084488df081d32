#include "compiler/frontend/empty_assembly.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise {
namespace {

bool isEmpty(StringRef assembly) { return assembly.trim(" \t\r\n;").empty(); }

/// Tied operands share a register, so their types may differ.
Value *reinterpret(IRBuilderBase &builder, Value *value, Type *type) {
  if (value->getType() == type)
    return value;
  const DataLayout &layout = builder.GetInsertBlock()->getDataLayout();
  const auto bitsOf = [&](Type *of) { return builder.getIntNTy(layout.getTypeSizeInBits(of)); };
  Value *bits = builder.CreateBitOrPointerCast(value, bitsOf(value->getType()));
  return builder.CreateBitOrPointerCast(builder.CreateZExtOrTrunc(bits, bitsOf(type)), type);
}

/// Returns the value of the statement, or null if it has none.
Value *emitEffects(CallBase &call, const InlineAsm::ConstraintInfoVector &constraints) {
  IRBuilder<> builder(&call);
  SmallVector<unsigned> argumentOf;
  for (unsigned next = 0; const InlineAsm::ConstraintInfo &constraint : constraints)
    argumentOf.push_back(constraint.hasArg() ? next++ : next);

  Type *type = call.getType();
  Value *result = type->isVoidTy() ? nullptr : Constant::getNullValue(type);
  unsigned outputs = 0;
  for (const auto [index, constraint] : enumerate(constraints)) {
    if (is_contained(constraint.Codes, "{memory}"))
      builder.CreateFence(AtomicOrdering::AcquireRelease, SyncScope::SingleThread);
    if (constraint.Type != InlineAsm::isOutput)
      continue;
    const unsigned member = constraint.isIndirect ? 0 : outputs++;
    const int tied = constraint.isMultipleAlternative
                         ? constraint.multipleAlternatives.front().MatchingInput
                         : constraint.MatchingInput;
    if (tied < 0)
      continue;
    Value *input = call.getArgOperand(argumentOf[tied]);
    if (constraints[tied].isIndirect)
      input = builder.CreateAlignedLoad(call.getParamElementType(argumentOf[tied]), input, Align());
    if (constraint.isIndirect)
      builder.CreateAlignedStore(input, call.getArgOperand(argumentOf[index]), Align());
    else if (type->isStructTy())
      result = builder.CreateInsertValue(
          result, reinterpret(builder, input, type->getStructElementType(member)), member);
    else
      result = reinterpret(builder, input, type);
  }
  return result;
}

void lower(CallBase &call, const InlineAsm &assembly) {
  if (Value *result = emitEffects(call, assembly.ParseConstraints()))
    call.replaceAllUsesWith(result);
  if (auto *jump = dyn_cast<CallBrInst>(&call)) {
    for (BasicBlock *label : jump->getIndirectDests())
      label->removePredecessor(jump->getParent());
    IRBuilder<>(jump).CreateBr(jump->getDefaultDest());
  }
  call.eraseFromParent();
}

} // namespace

void lowerEmptyAssembly(Module &module) {
  if (isEmpty(module.getModuleInlineAsm()))
    module.setModuleInlineAsm("");
  SmallVector<std::pair<CallBase *, const InlineAsm *>> statements;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (isa<CallInst, CallBrInst>(instruction))
        if (auto *assembly = dyn_cast<InlineAsm>(cast<CallBase>(instruction).getCalledOperand());
            assembly && isEmpty(assembly->getAsmString()))
          statements.emplace_back(cast<CallBase>(&instruction), assembly);
  for (const auto [call, assembly] : statements)
    lower(*call, *assembly);
}

} // namespace lanewise
