// A built-in function's name and parameter types, read from its mangled symbol. LLVM's types do not
// say whether an integer is signed, what a pointer points to or which shape an image has.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Type.h>

#include <optional>
#include <string>

namespace lanewise {

struct ScalarType {
  llvm::StringRef name;
  llvm::StringRef demangled;
  /// As in the symbols of the library, where a half is a _Float16.
  llvm::StringRef mangled;
  unsigned bits;
  bool isFloat;
  bool isSigned;

  llvm::Type *in(llvm::LLVMContext &context) const;
};

/// By its name in OpenCL C, such as "uchar". Null if there is none.
const ScalarType *findScalarType(llvm::StringRef name);

/// For a pointer, `scalar` and `width` describe what it points to.
struct ParameterType {
  /// As the demangler prints it.
  std::string spelling;
  /// Null for images, samplers, events and enumerations.
  const ScalarType *scalar = nullptr;
  unsigned width = 1;
  bool isPointer = false;

  bool isFloat() const { return scalar && scalar->isFloat; }
  bool isSigned() const { return scalar && scalar->isSigned; }
};

struct Signature {
  std::string name;
  llvm::SmallVector<ParameterType, 4> parameters;
};

/// Empty for a symbol that is not a mangled function name.
std::optional<Signature> parseSignature(llvm::StringRef symbol);

} // namespace lanewise
