#include "compiler/frontend/source_for_debugger.h"

#include "abi/digest.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

#include <unistd.h>

using namespace llvm;

namespace lanewise {

std::optional<Dependency> saveSourceForDebugger(const Bytes &source) {
  SmallString<128> folder;
  sys::path::system_temp_directory(/*erasedOnReboot=*/true, folder);
  const std::string digest = contentDigest(source);
  const std::string path =
      formatv("{0}/lanewise-{1}-{2}.cl", folder, getuid(), digest.substr(0, 12));

  Expected<sys::fs::TempFile> file =
      sys::fs::TempFile::create(path + ".%%%%%%", sys::fs::owner_read | sys::fs::owner_write);
  if (!file) {
    consumeError(file.takeError());
    return std::nullopt;
  }
  const bool isWritten = write(file->FD, source.data(), source.size()) == std::ssize(source);
  if (errorToBool(isWritten ? file->keep(path) : file->discard()) || !isWritten)
    return std::nullopt;
  return Dependency{path, digest};
}

} // namespace lanewise
