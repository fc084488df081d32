// Loads and stores at linear addresses, as whole vectors and shuffles.
#pragma once

#include "compiler/simd/analysis/access_groups.h"
#include "compiler/simd/emit/emitter.h"
#include "compiler/simd/emit/permute.h"

#include <map>

namespace lanewise::simd {

/// Covers the elements that a group touches with windows of one vector each.
class DenseAccess {
public:
  /// Empty if a gather or scatter is better, or the only way.
  static std::optional<DenseAccess> plan(const ShapeAnalysis &shapes, const AccessGroup &group,
                                         bool isFull);

  /// For a group that has such a plan, ready to be emitted.
  static DenseAccess of(Emitter &emitter, const AccessGroup &group, bool isFull);

  size_t windowCount() const { return windows_.size(); }
  /// Whether one instruction of the target both moves and sorts all windows.
  bool isInterleaved() const { return isInterleaved_; }

  /// `address` is the base of the leader's address. Values are vectors, one for each member.
  llvm::SmallVector<llvm::Value *> load(llvm::Value *address, llvm::Value *mask) const;
  void store(llvm::ArrayRef<llvm::Value *> values, llvm::Value *address, llvm::Value *mask) const;

private:
  DenseAccess(const AccessGroup &group, unsigned lanes);
  void placeWindows(bool mayReadGaps);
  /// Whether each lane has one record of as many elements as there are windows, and they are all
  /// that a store would write.
  bool coversRecords() const;
  llvm::SmallVector<llvm::Value *> loadRecords(llvm::Value *address) const;
  void storeRecords(llvm::ArrayRef<llvm::Value *> fields, llvm::Value *address) const;
  /// Which member's lane each element of a window belongs to.
  Selection ownersIn(int64_t window) const;
  llvm::Value *windowMask(int64_t window, llvm::Value *mask) const;
  llvm::Value *loadWindow(int64_t window, llvm::Value *address, llvm::Value *mask) const;
  llvm::Value *windowAddress(int64_t window, llvm::Value *address) const;
  llvm::Value *annotate(llvm::Instruction *access) const;

  Emitter *emitter_ = nullptr;
  const AccessGroup *group_;
  llvm::Type *element_;
  int lanes_;
  /// In elements from the base, for lane l of member m at m * lanes + l.
  std::vector<int64_t> positions_;
  /// The last entry of `positions_` that names each position.
  std::map<int64_t, int> owners_;
  std::vector<int64_t> windows_;
  bool isInterleaved_ = false;
};

/// Reinterprets a vector as another with elements of the same size.
llvm::Value *castElements(llvm::IRBuilderBase &builder, llvm::Value *vector, llvm::Type *type);

} // namespace lanewise::simd
