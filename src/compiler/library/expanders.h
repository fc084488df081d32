// Each family of built-in functions recognises its members by signature, and expands a call in
// place. Making overloads on demand keeps tens of thousands of them out of the bitcode.
#pragma once

#include "compiler/library/bitcode_library.h"
#include "compiler/library/signature.h"

#include <llvm/IR/IRBuilder.h>

#include <functional>

namespace lanewise {

/// A call that is being replaced. The builder inserts before it.
struct BuiltinCall {
  llvm::CallInst &instruction;
  const Signature &signature;
  llvm::IRBuilderBase &builder;
  BitcodeLibrary &library;

  llvm::Value *operand(unsigned index) const { return instruction.getArgOperand(index); }
  const ParameterType &parameter(unsigned index) const { return signature.parameters[index]; }
  unsigned operandCount() const { return instruction.arg_size(); }
  llvm::Type *resultType() const { return instruction.getType(); }
};

/// Returns the call's result, which is ignored for a function that has none, or null if the program
/// declared an overload that does not exist.
using Expander = std::function<llvm::Value *(const BuiltinCall &)>;

// Each is empty for a signature of another family.
Expander findAsyncCopy(const Signature &signature);
Expander findAtomic(const Signature &signature);
Expander findBlockAccess(const Signature &signature);
Expander findConversion(const Signature &signature);
Expander findImageFunction(const Signature &signature);
Expander findIntegerDotProduct(const Signature &signature);
Expander findLibraryFunction(const Signature &signature);
Expander findRelational(const Signature &signature);
Expander findVectorAccess(const Signature &signature);

/// 1 for a scalar.
inline unsigned widthOf(const llvm::Type *type) {
  const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

/// A scalar for width 1.
inline llvm::Type *withWidth(llvm::Type *element, unsigned width) {
  return width == 1 ? element : llvm::FixedVectorType::get(element, width);
}

/// Every component of a scalar is the scalar itself.
inline llvm::Value *component(llvm::IRBuilderBase &builder, llvm::Value *value, unsigned index) {
  return value->getType()->isVectorTy() ? builder.CreateExtractElement(value, index) : value;
}

/// The vector of these components, or the only one.
inline llvm::Value *fromComponents(llvm::IRBuilderBase &builder,
                                   llvm::ArrayRef<llvm::Value *> components) {
  if (components.size() == 1)
    return components[0];
  llvm::Value *vector =
      llvm::PoisonValue::get(withWidth(components[0]->getType(), components.size()));
  for (const auto [index, value] : llvm::enumerate(components))
    vector = builder.CreateInsertElement(vector, value, index);
  return vector;
}

} // namespace lanewise
