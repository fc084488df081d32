#include "compiler/support/bitcode.h"

#include "compiler/support/failure.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Verifier.h>

using namespace llvm;

namespace lanewise {

Bytes writeBitcode(const Module &module) {
  SmallVector<char, 0> buffer;
  BitcodeWriter writer(buffer);
  writer.writeModule(module);
  writer.writeStrtab();
  return {buffer.begin(), buffer.end()};
}

MemoryBufferRef asBuffer(const Bytes &bytes, StringRef name) { return {toStringRef(bytes), name}; }

Error verify(const Module &module, const Twine &what) {
  constexpr size_t kMaxReportBytes = 4096;
  std::string problems;
  raw_string_ostream out(problems);
  if (verifyModule(module, &out))
    return failure(what + ":\n" + StringRef(problems).take_front(kMaxReportBytes).rtrim());
  return Error::success();
}

} // namespace lanewise
