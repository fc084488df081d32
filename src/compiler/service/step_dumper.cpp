#include "compiler/service/step_dumper.h"

#include "abi/digest.h"
#include "compiler/support/bitcode.h"
#include "compiler/support/failure.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise {

StepDumper::StepDumper(const VariantRequest &request) {
  if (request.dumpDirectory.empty())
    return;
  if (const std::error_code error = sys::fs::create_directories(request.dumpDirectory))
    remember(createFileError(request.dumpDirectory, error));
  constexpr size_t kMaxNameLength = 128;
  std::string name = request.kernel.name.substr(0, kMaxNameLength);
  std::ranges::replace(name, '/', '_');
  stem = formatv("{0}/{1}-{2}", request.dumpDirectory, name,
                 contentDigest(encode(Request(request))).substr(0, 8));
}

void StepDumper::operator()(StringRef step, const Module &module) {
  if (!isEnabled())
    return;
  std::string text;
  raw_string_ostream(text) << module;
  write(formatv("{0,0+2}-{1}.ll", ++steps, step), arrayRefFromStringRef(text));
  remember(verify(module, "internal fault: the step '" + step + "' left invalid IR"));
}

void StepDumper::write(const Twine &suffix, ArrayRef<uint8_t> content) {
  remember(writeToOutput((stem + "." + suffix).str(), [&](raw_ostream &out) {
    out << toStringRef(content);
    return Error::success();
  }));
}

Error StepDumper::takeError() {
  return firstProblem.empty() ? Error::success() : failure(std::exchange(firstProblem, ""));
}

void StepDumper::remember(Error error) {
  std::string message = toString(std::move(error));
  if (firstProblem.empty())
    firstProblem = std::move(message);
}

} // namespace lanewise
