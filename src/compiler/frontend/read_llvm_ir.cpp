#include "compiler/frontend/read_llvm_ir.h"

#include "compiler/support/bitcode.h"
#include "compiler/support/failure.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

using namespace llvm;

namespace lanewise {
namespace {

bool isCompatible(const Triple &written, const Triple &wanted) {
  const auto isSpir64 = [](const Triple &triple) {
    return triple.getArch() == Triple::spir64 || triple.getArch() == Triple::spirv64;
  };
  return written.empty() || written.getArch() == wanted.getArch() ||
         (isSpir64(written) && isSpir64(wanted));
}

} // namespace

Expected<std::unique_ptr<Module>> readLlvmIr(const Bytes &content, StringRef name,
                                             const Triple &triple, LLVMContext &context) {
  StringRef text = toStringRef(content);
  text.consume_front("\xEF\xBB\xBF");
  // The text parser needs a terminating zero, which a copy has.
  const auto buffer = MemoryBuffer::getMemBufferCopy(text, name);
  const auto layout = [&](StringRef, StringRef) { return triple.computeDataLayout(); };
  SMDiagnostic problem;
  std::unique_ptr<Module> module = parseIR(*buffer, problem, context, ParserCallbacks(layout));
  if (!module) {
    std::string message;
    raw_string_ostream out(message);
    problem.print(nullptr, out, /*ShowColors=*/false, /*ShowKindLabel=*/false);
    return failure(StringRef(message).rtrim());
  }
  if (!isCompatible(module->getTargetTriple(), triple))
    return failure("the IR is for " + module->getTargetTriple().str() + ", but this target takes " +
                   triple.getArchName() + " IR, or IR without a triple");
  module->setTargetTriple(triple);
  if (Error error = verify(*module, "the IR is not valid"))
    return error;
  return module;
}

} // namespace lanewise
