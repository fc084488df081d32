#pragma once

#include <llvm/IR/Function.h>

namespace lanewise {

/// Drops the hardware's fence where only a group must see the order, since a group has one thread.
/// Makes each atomic update acquire and release: programs publish results with `atomic_inc` and no
/// fence, which works on x86.
void fitMemoryOrderToArm(llvm::Function &function);

} // namespace lanewise
