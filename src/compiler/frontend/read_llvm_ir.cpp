#include "compiler/frontend/read_llvm_ir.h"

#include "compiler/support/bitcode.h"
#include "compiler/support/failure.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

using namespace llvm;

namespace lanewise {
namespace {

Triple chooseTriple(const Triple &written, const Triple &wanted) {
  const bool isPortable =
      written.getArch() == Triple::spir64 || written.getArch() == Triple::spirv64;
  return isPortable ? Triple("spir64-unknown-unknown") : wanted;
}

} // namespace

Expected<std::unique_ptr<Module>> readLlvmIr(const Bytes &content, StringRef name,
                                             const Triple &triple, LLVMContext &context) {
  StringRef text = toStringRef(content);
  text.consume_front("\xEF\xBB\xBF");
  // The text parser needs a terminating zero, which a copy has.
  const auto buffer = MemoryBuffer::getMemBufferCopy(text, name);
  const auto layout = [&](StringRef written, StringRef) {
    return chooseTriple(Triple(written), triple).computeDataLayout();
  };
  SMDiagnostic problem;
  std::unique_ptr<Module> module = parseIR(*buffer, problem, context, ParserCallbacks(layout));
  if (!module) {
    std::string message;
    raw_string_ostream out(message);
    problem.print(nullptr, out, /*ShowColors=*/false, /*ShowKindLabel=*/false);
    return failure(StringRef(message).rtrim());
  }
  const Triple &written = module->getTargetTriple();
  const Triple chosen = chooseTriple(written, triple);
  if (!written.empty() && written.getArch() != chosen.getArch() &&
      written.getArch() != Triple::spirv64)
    return failure("the IR is for " + written.str() + ", but this target takes " +
                   triple.getArchName() + " IR, or IR without a triple");
  module->setTargetTriple(chosen);
  if (Error error = verify(*module, "the IR is not valid"))
    return error;
  return module;
}

} // namespace lanewise
