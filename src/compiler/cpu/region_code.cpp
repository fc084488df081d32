#include "compiler/cpu/region_code.h"

#include "compiler/cpu/atomics.h"
#include "compiler/cpu/group_shapes.h"
#include "compiler/cpu/lane_calls.h"
#include "compiler/simd/vectorise.h"
#include "compiler/support/safe_division.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// A longer region gains too little from a second copy to pay for compiling it.
constexpr unsigned kMostInstructionsTwice = 6000;

bool divides(const std::optional<uint32_t> &extent, unsigned step) {
  return step == 1 || (extent && *extent % step == 0);
}

RegionCode keepScalar(Function &function, StringRef reason) {
  for (Instruction &instruction : instructions(function))
    preventDivisionTrap(instruction);
  return {.careful = &function, .whyScalar = reason};
}

} // namespace

RegionCode compileRegion(const Region &region, const CodeOptions &options) {
  Function &function = *region.function;
  const unsigned lanes = options.geometry.lanes;
  if (region.extents[0] == 1U && !options.usesSubGroups)
    return keepScalar(function, "only one work-item of each row has anything to do");
  if (lanes == 1)
    return keepScalar(function, "one lane was asked for");

  simd::normaliseControlFlow(function);
  const LaneCalls calls;
  const simd::Chunk single{.lanes = lanes,
                           .arguments = inputShapes(function, options.geometry),
                           .isPartial = !divides(region.extents[0], lanes),
                           .smallObjects = options.key.smallBuffers,
                           .calls = &calls};
  const simd::ShapeAnalysis careful(function, single);
  if (!options.usesSubGroups && maySpin(careful.flow().loops()))
    return keepScalar(function, "a loop may wait for another work-item");

  RegionCode code{.lanes = lanes};
  simd::Remarks *remarks = options.key.explain ? &code.remarks : nullptr;
  bool needsCareful = true;
  if (options.key.effort == Effort::Tuned && region.extents[0].value_or(lanes) >= lanes &&
      function.getInstructionCount() < kMostInstructionsTwice) {
    simd::Chunk whole = single;
    whole.isPartial = false;
    whole.mayDecline = true;
    code.choice = chooseTile(region, whole, options.vectorRegisters, options.key.plan);
    whole.columns = code.choice.tile.columns;
    whole.rows = code.choice.tile.rows;
    const simd::ShapeAnalysis fast(function, whole);
    code.hasPartialTiles = !divides(region.extents[0], lanes * whole.columns) ||
                           !divides(region.extents[1], whole.rows);
    needsCareful = code.hasPartialTiles || fast.insistsOnAnything();
    code.fast = simd::vectorise(function, fast, needsCareful ? nullptr : remarks);
  }
  if (needsCareful)
    code.careful = simd::vectorise(function, careful, remarks);
  return code;
}

} // namespace lanewise::cpu
