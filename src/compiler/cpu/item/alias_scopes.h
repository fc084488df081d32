// Tells LLVM which accesses of an item function go to different objects. Scopes, unlike `noalias`
// parameters, say nothing of barriers and stay true across the work-item loops.
#pragma once

#include "compiler/cpu/item/item_function.h"

#include <llvm/ADT/BitVector.h>

#include <map>

namespace lanewise::cpu {

class AliasScopes {
public:
  AliasScopes(const ItemFunction &item, const KernelManifest &manifest, bool disjointBuffers);

  /// Marks the loads, stores and atomics that have no scope of ours yet. The function has the item
  /// function's parameters.
  void annotate(llvm::Function &function) const;

private:
  unsigned addScope(std::optional<AddressSpace> reachableFrom);
  llvm::BitVector scopesOf(const llvm::Value *pointer) const;

  llvm::MDNode *domain_;
  std::vector<llvm::Metadata *> scopes_;
  /// For each scope, the address space in which a pointer of unknown origin may lead there.
  std::vector<std::optional<AddressSpace>> spaces_;
  std::map<unsigned, unsigned> scopeOfInput_;
};

} // namespace lanewise::cpu
