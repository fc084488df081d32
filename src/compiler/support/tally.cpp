#include "compiler/support/tally.h"

#include <llvm/Support/FormatVariadic.h>

#include <map>

using namespace llvm;

namespace lanewise {
namespace {

std::map<StringRef, const Tally *> &tallies() {
  static std::map<StringRef, const Tally *> byName;
  return byName;
}

} // namespace

Tally::Tally(StringRef name, StringRef feature) : feature_(feature) { tallies()[name] = this; }

void Tally::clearAll() {
  for (const auto &[name, tally] : tallies())
    tally->count_ = 0;
}

std::string Tally::report(const MCSubtargetInfo &cpu) {
  std::string lines;
  for (const auto &[name, tally] : tallies())
    if (tally->feature_.empty() || cpu.checkFeatures(tally->feature_))
      lines += formatv("{0} {1}\n", name, tally->count_);
  return lines;
}

} // namespace lanewise
