#pragma once

#include "abi/check.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>

namespace lanewise::check {

/// What the checks of one kernel share: its table, and its way to the launch's CheckState.
class CheckContext {
public:
  CheckContext(llvm::Function &kernel, const KernelManifest &manifest);

  llvm::Value *addSite(CheckSite::Kind kind, const llvm::Instruction &place);
  /// Returns the object's number.
  llvm::Value *addVariable(llvm::StringRef name, AddressSpace space, uint64_t bytes);
  /// False only if the object is known not to be in local memory.
  bool mayBeLocal(const llvm::Value &object) const;

  /// Inserts code that runs once, before all of the kernel's own.
  llvm::IRBuilder<> atEntry() const { return llvm::IRBuilder<>(prologueEnd); }
  /// Reads a field of the CheckState.
  llvm::Value *loadState(llvm::IRBuilderBase &builder, llvm::Type *type, size_t offset) const;
  /// Reads, at the entry, a field of an argument's ArgumentBounds.
  llvm::Value *argumentBound(unsigned argument, size_t offset);

  /// The entry that CheckState::findAllocation gives, and that allocation's start and size.
  std::array<llvm::Value *, 3> findAllocation(llvm::IRBuilderBase &builder,
                                              llvm::Value *address) const;

  /// Calls the function at `offset` in the CheckState. The state and the global id are added to
  /// `access`, which is the site, object, offset and size.
  void emitCall(llvm::IRBuilderBase &builder, size_t offset, std::array<llvm::Value *, 4> access,
                llvm::ArrayRef<llvm::Value *> more = {}) const;

  llvm::Function &kernel;
  const KernelManifest &manifest;
  CheckTable table;
  /// The loads that argumentBound() has made, by their offset among the launch's ArgumentBounds.
  llvm::MapVector<size_t, llvm::Value *> argumentBounds;

private:
  llvm::Instruction *prologueEnd;
};

} // namespace lanewise::check
