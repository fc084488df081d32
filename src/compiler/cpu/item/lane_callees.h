// Copies of large callees, which are laid out for lanes like the item function that calls them.
// The originals remain for scalar code.
#pragma once

#include "compiler/cpu/item/item_function.h"

namespace lanewise::cpu {

/// Makes the item function call such copies, and returns them. They take nothing `byval`.
std::vector<llvm::Function *> copyCalleesForLanes(const ItemFunction &item);

bool isLaneCallee(const llvm::Function *function);

/// The slot, the chunk slot or the private memory, in the item function or in a copy.
llvm::Argument *privateInput(llvm::Function &function, FixedInput input);

} // namespace lanewise::cpu
