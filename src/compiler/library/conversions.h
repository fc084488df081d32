#pragma once

#include "abi/float_mode.h"

#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace lanewise {

/// Removes "_rte", "_rtp", "_rtn" or "_rtz" from the front of the text, if one is there.
std::optional<Rounding> consumeRoundingSuffix(llvm::StringRef &text);

/// Converts between floating-point types, or vectors of them.
llvm::Value *emitFloatToFloat(llvm::IRBuilderBase &builder, llvm::Value *value, llvm::Type *type,
                              Rounding rounding);

} // namespace lanewise
