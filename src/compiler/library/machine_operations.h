// Instructions that an edition of the library uses, and that LLVM has no portable intrinsic for.
//
// The library calls each as a pure scalar function, which linking defines and keeps out of line. A
// vectoriser may call it lane by lane like any other, or get the same bits from one instruction.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise {

/// Followed by the operation's name, and "_float", "_double" or "_int".
inline constexpr llvm::StringLiteral kMachineOperationPrefix = "__lanewise_machine_";

inline bool isMachineOperation(const llvm::Function &function) {
  return function.getName().starts_with(kMachineOperationPrefix);
}

inline llvm::StringRef nameOfMachineOperation(const llvm::Function &operation) {
  return operation.getName().drop_front(kMachineOperationPrefix.size()).rsplit('_').first;
}

/// Tells LLVM's own vectorisers of a vector form for each call. Those are machine operations too.
void offerVectorForms(llvm::Function &caller);

} // namespace lanewise
