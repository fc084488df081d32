// LLVM 22 folds an AVX-512 masked load into any instruction that has the same mask. If that one
// moves elements between lanes, or has elements of another size, it then reads memory that the mask
// should keep it from, or misses memory that it needs.
#pragma once

#include <llvm/Pass.h>

namespace lanewise {

/// A pass for x86 machine code in SSA form, which keeps such loads where they are.
llvm::Pass *createMaskedLoadPinner();

} // namespace lanewise
