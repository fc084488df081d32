// Plain loads and stores in place of the masked ones that a CPU lacks, or is slow at.
#pragma once

#include <llvm/IR/IntrinsicInst.h>

#include <vector>

namespace lanewise::cpu {

struct MaskedAccess {
  llvm::IntrinsicInst &call;
  bool stores = call.getIntrinsicID() == llvm::Intrinsic::masked_store;
  llvm::Value *address = call.getOperand(stores ? 1 : 0);
  llvm::Value *mask = call.getOperand(stores ? 2 : 1);
  /// What is stored, or what a load gives for lanes that are off.
  llvm::Value *values = call.getOperand(stores ? 0 : 2);
  llvm::FixedVectorType *type = llvm::cast<llvm::FixedVectorType>(values->getType());
  llvm::Type *element = type->getElementType();
  unsigned lanes = type->getNumElements();
  uint64_t bytes = call.getDataLayout().getTypeStoreSize(type);
};

using AccessFilter = llvm::function_ref<bool(const MaskedAccess &)>;

std::vector<llvm::IntrinsicInst *> maskedAccessesOf(llvm::Function &function, AccessFilter filter);

/// Tests the mask of each such store, and makes a plain store if all lanes are on or, in memory
/// that only this thread can see, if any is.
void storeWholeVectors(llvm::Function &function, AccessFilter filter);

/// A load takes the whole vector wherever that cannot fault. A store goes lane by lane, without
/// branches. `isNative` tells the accesses that the CPU has an instruction for, however slow.
void unmaskAccesses(llvm::Function &function, AccessFilter filter, AccessFilter isNative);

} // namespace lanewise::cpu
