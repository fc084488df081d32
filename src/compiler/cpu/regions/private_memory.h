#pragma once

#include "compiler/cpu/item/barriers.h"

namespace lanewise::cpu {

/// The most work-items that run together.
inline constexpr unsigned kMostChunkItems = 256;

/// Nothing can watch a work-item's own variables change. Kernels make them volatile only to stop a
/// GPU compiler from hoisting, and here that would hide their shapes.
void ignorePrivateVolatile(llvm::Function &function);

/// Moves private arrays into scratch memory, with one copy for each work-item that needs it at the
/// same time. Where all accesses can be found, copies interleave as [element][lane], so that an
/// index which is the same in all lanes gives one vector access. With one lane and no barrier,
/// arrays stay on the stack. `callees` are from copyCalleesForLanes().
void placePrivateMemory(ItemFunction &item, llvm::ArrayRef<llvm::Function *> callees,
                        llvm::ArrayRef<Barrier> barriers);

} // namespace lanewise::cpu
