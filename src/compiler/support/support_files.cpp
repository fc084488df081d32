#include "compiler/support/support_files.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace lanewise {

std::string supportFile(StringRef name) {
  const std::string program = sys::fs::getMainExecutable("", nullptr);
  return (sys::path::parent_path(program) + "/" + name).str();
}

} // namespace lanewise
