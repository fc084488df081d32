// Beside each pointer, where it points within which object. Offsets rather than addresses are
// compared, so private arrays can still be laid out by lane, and a pointer that strays into another
// object is still out of bounds.
#pragma once

#include "compiler/check/check_context.h"

namespace lanewise::check {

struct Bounds {
  /// An i32, as CheckTable numbers objects. The rest are i64.
  llvm::Value *object;
  llvm::Value *offset;
  llvm::Value *readableBytes;
  llvm::Value *writableBytes;
};

class BoundsTracker {
public:
  explicit BoundsTracker(CheckContext &context) : context(context) {}

  /// Adds the code that computes them where the pointer is defined. Empty for the memory of images,
  /// printf and the like, which only our own code addresses.
  std::optional<Bounds> of(llvm::Value &pointer);

private:
  std::optional<Bounds> compute(llvm::Value &pointer);
  Bounds orUnlimited(llvm::Value &pointer);
  std::optional<Bounds> ofParameter(llvm::Argument &parameter);
  Bounds ofVariable(llvm::Value &variable, uint64_t bytes, bool isConstant);
  Bounds ofPhi(llvm::PHINode &phi);
  std::optional<Bounds> ofInteger(llvm::IntToPtrInst &cast);
  Bounds lookUp(llvm::Instruction &pointer);

  CheckContext &context;
  llvm::DenseMap<llvm::Value *, std::optional<Bounds>> known;
};

} // namespace lanewise::check
