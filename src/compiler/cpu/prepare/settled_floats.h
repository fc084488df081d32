#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

using FusesType = llvm::function_ref<bool(const llvm::Type &real)>;

/// Makes, once for all variants, each choice about floating point that LLVM would otherwise make
/// anew at each vector width and for each known argument: what is fused, which zero is the lesser,
/// and all that relaxed maths allows. No assumption about infinities, NaNs or the sign of zero
/// remains, in flags or in attributes. Takes declarations too.
void settleFloats(llvm::Function &function, FusesType hasFma);

} // namespace lanewise::cpu
