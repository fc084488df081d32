#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace lanewise {

/// The path of a file that is installed beside the compiler program.
std::string supportFile(llvm::StringRef name);

} // namespace lanewise
