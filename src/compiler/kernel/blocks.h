// The blocks that kernels enqueue, and the built-in functions that deal with them.
#pragma once

#include <llvm/IR/Module.h>

namespace lanewise {

/// Whether the built-in function of this name works on blocks, their queues or their events.
bool usesDeviceQueue(llvm::StringRef builtin);

/// Starts the names of the functions that give the 64 bits of a queue or an event.
inline constexpr llvm::StringLiteral kHandleBitsPrefix = "__lanewise_bits_of_";

/// Clang compares such handles with an instruction that is not valid for their types.
void compareHandlesByBits(llvm::Module &module);

/// Makes a hidden kernel of each block that is enqueued or asked about, and passes its number in
/// place of its address. No block's address is taken after this.
void separateBlocks(llvm::Module &module);

} // namespace lanewise
