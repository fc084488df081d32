// Reads, in the entry point, what a launch and a group give to all their work-items.
#pragma once

#include "compiler/cpu/item/item_function.h"

namespace lanewise::cpu {

/// For a parameter that points to the thread's scratch memory.
void markAsScratch(llvm::Argument &parameter);
bool isScratch(const llvm::Argument &parameter);

using Triple = std::array<llvm::Value *, 3>;

/// Linear numbers of groups, in 64 bits. Never empty.
struct GroupRange {
  llvm::Value *first;
  llvm::Value *end;
};

class LaunchValues {
public:
  /// Declares the entry point, and leaves the builder in its first block.
  LaunchValues(const ItemFunction &item, const KernelManifest &manifest,
               llvm::IRBuilderBase &builder);

  llvm::Function *entry() const { return entry_; }
  llvm::Value *scratch() const;
  /// The groups that the call must run.
  GroupRange groups() const;
  /// Emits a loop that cuts the call's groups into pieces of about `items` work-items.
  void forEachPiece(uint64_t items, llvm::function_ref<void(GroupRange)> body);
  /// The methods below are for use in the loop's body.
  void forEachGroup(GroupRange range, llvm::function_ref<void()> body);

  /// Null for an input that the work-item loops or the regions supply.
  llvm::Value *valueOf(unsigned input) const { return values_[input]; }
  const Triple &localSize() const { return localSize_; }
  /// The work-items that one step of the loop covers: the group, or a strip of groups.
  const Triple &stepSize() const { return stepSize_; }
  /// The global id of the group's first work-item, less the offset.
  const Triple &origin() const { return origin_; }

private:
  llvm::Value *readContext(size_t offset, llvm::Type *type);
  llvm::Value *readImplicit(ImplicitQuery query, llvm::Type *type);
  llvm::Value *readArgument(const Argument &argument, llvm::Type *type);
  llvm::Value *inScratch(llvm::Value *offset, llvm::Type *type);
  void enterGroup(const Triple &id, const Triple &enqueued, const Triple &global);

  const ItemFunction &item_;
  llvm::IRBuilderBase &builder_;
  llvm::Function *entry_;
  std::vector<llvm::Value *> values_;
  Triple localSize_{};
  Triple stepSize_{};
  Triple origin_{};
};

} // namespace lanewise::cpu
