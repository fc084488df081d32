#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Function.h>

namespace lanewise::check {

/// Gives the bits of AccessRole, other than kWrites, for each access that has any.
///
/// Memory orders say little here, since OpenCL 1.x has none and no atomic load or store. Programs
/// build locks and flags all the same, so roles follow from how each access is used:
///
/// - an atomic acquires if the work-item acts on the value that it finds;
/// - every atomic write releases, provided that something in the kernel acquires;
/// - a plain load is as good as atomic if an atomic goes on to verify it, as in a loop around
///   atomic_cmpxchg, or if it is volatile and a loop waits on it;
/// - a plain store is as good as atomic if it opens a lock that an exchange has taken.
llvm::DenseMap<const llvm::Instruction *, uint32_t> findAccessRoles(llvm::Function &kernel);

/// Whether the access is an atomic update that cannot change memory, such as adding zero.
bool onlyObserves(const llvm::Instruction &access);

} // namespace lanewise::check
