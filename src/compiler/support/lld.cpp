#include "compiler/support/lld.h"

#include "compiler/support/failure.h"

#include <lld/Common/Driver.h>
#include <llvm/Support/MemoryBuffer.h>

#include <sys/mman.h>
#include <unistd.h>

LLD_HAS_DRIVER(elf)

using namespace llvm;

namespace lanewise {
namespace {

/// A file in memory, which lld can open by its path.
class MemoryFile {
public:
  MemoryFile() : descriptor(memfd_create("lanewise", MFD_CLOEXEC)) {}
  MemoryFile(const MemoryFile &) = delete;
  MemoryFile &operator=(const MemoryFile &) = delete;
  ~MemoryFile() { close(descriptor); }

  bool write(const Bytes &bytes) const {
    return ::write(descriptor, bytes.data(), bytes.size()) == std::ssize(bytes);
  }
  /// Sends there what `action` writes to standard output.
  auto capture(auto action) const {
    outs().flush();
    const int saved = dup(STDOUT_FILENO);
    dup2(descriptor, STDOUT_FILENO);
    auto result = action();
    outs().flush();
    dup2(saved, STDOUT_FILENO);
    close(saved);
    return result;
  }
  const char *path() const { return name.c_str(); }

private:
  int descriptor;
  std::string name = "/proc/self/fd/" + std::to_string(descriptor);
};

} // namespace

Expected<Bytes> linkSharedObject(const Bytes &object, ArrayRef<std::string> arguments) {
  const MemoryFile input;
  const MemoryFile output;
  if (!input.write(object))
    return createFileError(input.path(), errnoAsErrorCode());

  // Given any path, lld would make a temporary file beside it.
  SmallVector<const char *> command{"ld.lld", "-shared", "--no-undefined", "--threads=1",
                                    "-o",     "-",       input.path()};
  for (const std::string &argument : arguments)
    command.push_back(argument.c_str());
  std::string problems;
  raw_string_ostream log(problems);
  const lld::Result result = output.capture(
      [&] { return lld::lldMain(command, log, log, {{lld::Gnu, &lld::elf::link}}); });
  if (!result.canRunAgain)
    reportFatalInternalError("the linker failed: " + Twine(problems));
  if (result.retCode != 0)
    return failure("the linker failed: " + StringRef(problems).rtrim());

  const auto linked = MemoryBuffer::getFile(output.path());
  if (!linked)
    return createFileError(output.path(), linked.getError());
  return Bytes((*linked)->getBufferStart(), (*linked)->getBufferEnd());
}

} // namespace lanewise
