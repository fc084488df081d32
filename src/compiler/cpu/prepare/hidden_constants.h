// Variants differ in which values are constants: arguments and sizes become known, and loops are
// unrolled. Folding must then give what the instruction would have, and LLVM's does not always:
//
//     0.0f / n, for n = 0     folded, a positive NaN      computed, a negative one
//     x * n, for n = 1        folded, x                   computed, 0 for a flushed denormal
//     1.0f / n, for n = 3     folded, rounded to nearest  computed, in the kernel's direction
//
// So such values are put behind fences before any variant knows them. Literals are the same in all
// variants, and may fold.
#pragma once

#include "abi/float_mode.h"

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// In the default mode only NaNs are at stake, and it hides just the floats that are made from
/// arguments and sizes, which costs nothing in a loop. Calls must be inlined.
void hideConstants(llvm::Function &function, const FloatMode &mode);

} // namespace lanewise::cpu
