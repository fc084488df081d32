// The files that clang sees during one build.
#pragma once

#include "abi/messages.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace lanewise {

/// Declares OpenCL C's types and macros, and our extension's functions.
inline constexpr const char *kPreludePath = "/<lanewise>/prelude.h";

/// The name under which the file system holds the unit's own text.
std::string mainFileName(const SourceUnit &unit);

/// The prelude, the unit and its headers, over the real files as seen from the unit's working
/// directory. Each real file that is read, or is missing, is added to `dependencies`.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
createSourceFileSystem(const SourceUnit &unit, std::vector<Dependency> &dependencies);

} // namespace lanewise
