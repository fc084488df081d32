#include "compiler/service/link_shared_object.h"

#include "compiler/support/bitcode.h"
#include "compiler/support/lld.h"
#include "compiler/support/support_files.h"

#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/FileSystem.h>

#include <dlfcn.h>

using namespace llvm;

namespace lanewise {
namespace {

bool hasUndefinedSymbols(const object::ObjectFile &file) {
  return any_of(file.symbols(), [](const object::SymbolRef &symbol) {
    return (cantFail(symbol.getFlags()) & object::SymbolRef::SF_Undefined) != 0;
  });
}

/// The path of the library from which this process took a function. A compiler that serves a driver
/// of another architecture has that one's library beside it, under `name`.
std::string libraryOf(const char *function, StringRef name) {
  if (sys::fs::exists(supportFile(name)))
    return supportFile(name);
  Dl_info info{};
  return dladdr(dlsym(RTLD_DEFAULT, function), &info) != 0 ? info.dli_fname : "";
}

} // namespace

Expected<Bytes> linkCpuObject(const Bytes &object) {
  // Each segment costs a mapping, of which a process with thousands of variants could run out.
  std::vector<std::string> arguments{"--eh-frame-hdr", "--hash-style=gnu",
                                     "--no-rosegment", "-znorelro",
                                     "-znow",          "--exclude-libs=ALL"};
  // The driver checks by this note that it has loaded the object that it meant to.
  arguments.emplace_back("--build-id=sha1");
  const auto file = cantFail(object::ObjectFile::createELFObjectFile(asBuffer(object)));
  if (file->getArch() == Triple::aarch64)
    arguments.emplace_back("--fix-cortex-a53-843419");
  // Most kernels call nothing, and reading the libraries would take longer than the link.
  if (hasUndefinedSymbols(*file))
    append_values(arguments, supportFile("compiler-rt.a"), "--as-needed",
                  libraryOf("fmaf", "libm.so.6"), libraryOf("getpid", "libc.so.6"));
  return linkSharedObject(object, arguments);
}

} // namespace lanewise
