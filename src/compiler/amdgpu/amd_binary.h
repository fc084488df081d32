// AMD binaries are ELF files, with the manifest in a section that loaders do not map.
#pragma once

#include "abi/manifest.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

namespace lanewise {

llvm::Expected<std::string> addManifestSection(llvm::StringRef binary,
                                               const ProgramManifest &manifest);

/// Sets each entry point's code size, and its program registers from `.AMDGPU.config` or from its
/// kernel descriptor.
llvm::Error readEntryPoints(llvm::StringRef binary, ProgramManifest &manifest);

/// The manifest, completed by readEntryPoints.
llvm::Expected<ProgramManifest> inspectAmdBinary(llvm::StringRef binary);

} // namespace lanewise
