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
  const auto canFire = [&](StringRef features) {
    // LLVM refuses to answer for another architecture's feature.
    const StringRef first = features.drop_front().split(',').first;
    return any_of(cpu.getAllProcessorFeatures(),
                  [&](const SubtargetFeatureKV &known) { return first == known.Key; }) &&
           cpu.checkFeatures(features);
  };
  std::string lines;
  for (const auto &[name, tally] : tallies())
    if (tally->feature_.empty() || canFire(tally->feature_))
      lines += formatv("{0} {1}\n", name, tally->count_);
  return lines;
}

} // namespace lanewise
