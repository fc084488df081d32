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

RegionCode keepScalar(Function &function) {
  for (Instruction &instruction : instructions(function))
    preventDivisionTrap(instruction);
  return {.careful = &function};
}

} // namespace

RegionCode compileRegion(const Region &region, const CodeOptions &options) {
  Function &function = *region.function;
  const unsigned lanes = options.geometry.lanes;
  if (lanes == 1 || (region.extents[0] == 1U && !options.usesSubGroups))
    return keepScalar(function);

  simd::normaliseControlFlow(function);
  const LaneCalls calls;
  const simd::Chunk single{.lanes = lanes,
                           .arguments = inputShapes(function, options.geometry),
                           .isPartial = !divides(region.extents[0], lanes),
                           .smallObjects = options.key.smallBuffers,
                           .calls = &calls};
  const simd::ShapeAnalysis careful(function, single);
  if (!options.usesSubGroups && maySpin(careful.flow().loops()))
    return keepScalar(function);

  RegionCode code{.lanes = lanes};
  bool needsCareful = true;
  if (options.key.effort == Effort::Tuned && region.extents[0].value_or(lanes) >= lanes &&
      function.getInstructionCount() < kMostInstructionsTwice) {
    simd::Chunk whole = single;
    whole.isPartial = false;
    whole.mayDecline = true;
    code.tile = chooseTile(region, whole, options.vectorRegisters, options.key.plan);
    whole.columns = code.tile.columns;
    whole.rows = code.tile.rows;
    const simd::ShapeAnalysis fast(function, whole);
    code.hasPartialTiles = !divides(region.extents[0], lanes * whole.columns) ||
                           !divides(region.extents[1], whole.rows);
    needsCareful = code.hasPartialTiles || fast.insistsOnAnything();
    code.fast = simd::vectorise(function, fast, needsCareful ? nullptr : options.remarks);
  }
  if (needsCareful)
    code.careful = simd::vectorise(function, careful, options.remarks);
  return code;
}

} // namespace lanewise::cpu
