// A SPIR-V module carries the manifest in OpString instructions that nothing refers to.
#pragma once

#include "abi/manifest.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

namespace lanewise {

std::string withoutExtension(llvm::StringRef binary, llvm::StringRef name);

/// Older validators want the index of a struct's member to be an OpConstant, even if it is zero,
/// and a printf format to be a pointer to a character and not to an array.
std::string inStrictForms(llvm::StringRef binary);

std::string addManifestStrings(llvm::StringRef binary, const ProgramManifest &manifest);

llvm::Expected<ProgramManifest> inspectSpirVBinary(llvm::StringRef binary);

} // namespace lanewise
