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

/// From floating point to an integer type, towards zero, with a result for every value. Where it
/// does not fit, `int` and `long` give their least value, as x86 does, and narrower types keep the
/// low bits of the `int`. x86 has no common rule for `uint` and `ulong`, which saturate.
llvm::Value *emitDefiniteCast(llvm::IRBuilderBase &builder, llvm::Value *value, llvm::Type *type,
                              bool isSigned);

} // namespace lanewise
