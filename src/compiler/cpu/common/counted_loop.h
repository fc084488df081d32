#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanewise::cpu {

using LoopBody = llvm::function_ref<void(llvm::Value *counter)>;

/// Emits a loop that runs at least once. `emitEnd` is called after the body, which may thus lower
/// it.
inline void emitCountedLoop(llvm::IRBuilderBase &builder, llvm::Value *begin,
                            llvm::function_ref<llvm::Value *()> emitEnd, llvm::Value *step,
                            LoopBody body) {
  llvm::BasicBlock *before = builder.GetInsertBlock();
  auto *loop = llvm::BasicBlock::Create(builder.getContext(), "loop", before->getParent());
  builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  llvm::PHINode *counter = builder.CreatePHI(begin->getType(), 2);
  body(counter);

  llvm::Value *next = builder.CreateAdd(counter, step, "", true, true);
  llvm::Value *goesOn = builder.CreateICmpULT(next, emitEnd());
  counter->addIncoming(begin, before);
  counter->addIncoming(next, builder.GetInsertBlock());
  auto *after = llvm::BasicBlock::Create(builder.getContext(), "loop.done", before->getParent());
  builder.CreateCondBr(goesOn, loop, after);
  builder.SetInsertPoint(after);
}

inline void emitCountedLoop(llvm::IRBuilderBase &builder, llvm::Value *begin, llvm::Value *end,
                            uint64_t step, LoopBody body) {
  emitCountedLoop(
      builder, begin, [&] { return end; }, llvm::ConstantInt::get(begin->getType(), step), body);
}

} // namespace lanewise::cpu
