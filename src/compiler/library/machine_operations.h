// AVX-512 instructions that the maths functions use and LLVM has no portable intrinsic for.
//
// The library calls each as a pure scalar function, which linking defines and keeps out of line. A
// vectoriser may call it lane by lane like any other, or get the same bits from one instruction.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace lanewise {

bool isMachineOperation(const llvm::Function &function);

/// The operands are all scalars, or all vectors of one length, which is a power of two.
llvm::Value *emitMachineOperation(llvm::IRBuilderBase &builder, const llvm::Function &operation,
                                  llvm::ArrayRef<llvm::Value *> operands);

/// Tells LLVM's own vectorisers of a vector form for each call. Those are machine operations too.
void offerVectorForms(llvm::Function &caller);

/// Gives a body to each operation that the module declares.
void defineMachineOperations(llvm::Module &module);

} // namespace lanewise
