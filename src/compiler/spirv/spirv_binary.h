// A SPIR-V module carries the manifest in OpString instructions that nothing refers to.
#pragma once

#include "abi/manifest.h"
#include "abi/spirv_module.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

namespace lanewise {

void replaceStandIns(SpirVModule &module);

/// The back end imports a built-in function that it does not know, and no driver need supply one.
std::string firstImportedFunction(const SpirVModule &module);

void removeExtension(SpirVModule &module, std::string_view name);

/// Older validators want the index of a struct's member to be an OpConstant, even if it is zero,
/// and a printf format to be a pointer to a character and not to an array.
void useStrictForms(SpirVModule &module);

void addManifestStrings(SpirVModule &module, const ProgramManifest &manifest);

llvm::Expected<ProgramManifest> inspectSpirVBinary(llvm::StringRef binary);

} // namespace lanewise
