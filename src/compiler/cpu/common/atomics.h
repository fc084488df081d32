#pragma once

#include "abi/manifest.h"

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Of a load, a store or an atomic update.
AddressSpace spaceOf(const llvm::Instruction &access);

enum class Peers : uint8_t {
  /// Work-items of the same group too.
  Any,
  /// Other groups, and the host.
  OutsideGroup,
};

/// Whether this is a fence, or an atomic or volatile access to memory that `peers` can reach.
bool communicates(const llvm::Instruction &instruction, Peers peers);

/// One thread runs the whole group, so atomics on local memory need no lock.
void unlockLocalAtomics(llvm::Function &function);

} // namespace lanewise::cpu
