#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Drops the range test of emitDefiniteCast, as x86's conversion gives the same result by itself.
/// This changes only speed. It must follow the last instcombine, which would see through the fence
/// that keeps the conversion from being folded.
void useNativeCasts(llvm::Function &function);

} // namespace lanewise::cpu
