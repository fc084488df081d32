#include "compiler/cpu/plan/explanation.h"

#include <llvm/IR/DebugInfoMetadata.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

Remark at(const DebugLoc &location, Remark remark) {
  for (const DILocation *place = location.get(); place && remark.line == 0;
       place = place->getInlinedAt()) {
    remark.line = place->getLine();
    remark.file = remark.line == 0 ? "" : place->getFilename().str();
  }
  return remark;
}

Remark summarise(const RegionCode &code) {
  if (code.lanes == 1)
    return {.kind = Remark::Kind::ScalarFallback, .detail = code.whyScalar.str()};
  const unsigned parts = code.choice.tile.columns * code.choice.tile.rows;
  Remark remark{.kind = Remark::Kind::Vectorised, .amount = uint64_t{code.lanes} * parts};
  if (parts > 1)
    remark.detail = (Twine(code.choice.tile.columns) + " x " + Twine(code.choice.tile.rows) +
                     " vectors of " + Twine(code.lanes))
                        .str();
  return remark;
}

} // namespace

std::vector<Remark> explain(const RegionGraph &graph, ArrayRef<RegionCode> code) {
  std::vector<Remark> remarks;
  for (const auto [region, regionCode] : zip(graph.regions, code)) {
    remarks.push_back(at(region.start, summarise(regionCode)));
    if (region.keptPerItem > 0)
      remarks.push_back(at(
          region.start, {.kind = Remark::Kind::KeptAcrossBarrier, .amount = region.keptPerItem}));
    for (const simd::PlacedRemark &placed : regionCode.remarks)
      remarks.push_back(at(placed.location, placed.remark));
  }
  return remarks;
}

} // namespace lanewise::cpu
