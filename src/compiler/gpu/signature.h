#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanewise {

/// Yields what stands in for the parameter `old`, given the parameter `now` at the same position.
/// The builder is at the start of the function.
using AdoptParameter = llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &builder,
                                                        llvm::Argument &old, llvm::Argument &now)>;

/// Replaces `function` by one of another type, with the same name, body, attributes and metadata.
/// `type` has at least as many parameters. Calls keep their old type, for the caller to mend.
llvm::Function &changeSignature(llvm::Function &function, llvm::FunctionType *type,
                                AdoptParameter adopt = {});

llvm::Function &appendParameters(llvm::Function &function, llvm::ArrayRef<llvm::Type *> types);

} // namespace lanewise
