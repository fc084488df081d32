// Work-item and sub-group queries in terms of implicit values.
#pragma once

#include "compiler/kernel/builtin_calls.h"

namespace lanewise {

bool isWorkItemFunction(const BuiltinName &builtin);

void lowerWorkItemFunctions(llvm::Module &module);

// Each of these yields an i32. Sub-groups are runs of SubGroupWidth consecutive linear local ids.
llvm::Value *emitLocalLinearId(llvm::IRBuilderBase &builder);
llvm::Value *emitSubGroupLocalId(llvm::IRBuilderBase &builder);
llvm::Value *emitSubGroupSize(llvm::IRBuilderBase &builder);
llvm::Value *emitMaxSubGroupSize(llvm::IRBuilderBase &builder);
llvm::Value *emitGroupVolume(llvm::IRBuilderBase &builder);
llvm::Value *emitGroupCount(llvm::IRBuilderBase &builder);
/// The linear form of one to three local ids.
llvm::Value *emitLinearId(llvm::IRBuilderBase &builder, llvm::ArrayRef<llvm::Value *> localIds);

} // namespace lanewise
