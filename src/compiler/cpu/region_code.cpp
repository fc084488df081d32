#include "compiler/cpu/region_code.h"

#include "compiler/cpu/group_shapes.h"
#include "compiler/cpu/lane_calls.h"
#include "compiler/cpu/row_walks.h"
#include "compiler/cpu/streaming.h"
#include "compiler/cpu/unrolling.h"
#include "compiler/cpu/vector_registers.h"
#include "compiler/cpu/waiting.h"
#include "compiler/kernel/collectives.h"
#include "compiler/library/machine_operations.h"
#include "compiler/simd/full_iterations.h"
#include "compiler/simd/vectorise.h"
#include "compiler/support/llvm_passes.h"
#include "compiler/support/safe_division.h"
#include "compiler/support/tally.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/MC/MCSubtargetInfo.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

const Tally kTileColumns("tile-columns");
const Tally kTileRows("tile-rows");
const Tally kLeadIns("lead-ins");
const Tally kRowWalks("row-walks");
const Tally kScalarByCost("scalar-by-cost");
const Tally kVectorsWithinItem("vectors-within-item");

/// A longer region gains too little from a second copy to pay for compiling it.
constexpr unsigned kMostInstructionsTwice = 6000;

class RegionCompiler {
public:
  RegionCompiler(const Region &region, const CodeOptions &options)
      : region_(region), function_(*region.function), options_(options),
        geometry_(options.item.geometry), key_(options.key) {}

  RegionCode compile() {
    const bool mayBeScalar = !options_.manifest.usesSubGroups;
    if (region_.extents[0] == 1U && mayBeScalar)
      return keepScalar("only one work-item of each row has anything to do");
    if (none_of(instructions(function_),
                [](const Instruction &any) { return asCollective(any); }) &&
        maySpin(LoopInfo(DominatorTree(function_))))
      return keepScalar("a loop may wait for another work-item");
    if (geometry_.lanes == 1)
      return keepScalar("one lane was asked for");

    simd::normaliseControlFlow(function_);
    if (key_.effort == Effort::Tuned)
      transposeRowWalks();
    const simd::ShapeAnalysis shapes = analyseCareful();
    if (mayBeScalar && key_.plan == kModelPlan && favoursScalar(shapes)) {
      kScalarByCost.add();
      code_.choice.rivals = {kFirstTilePlan};
      return keepScalar("its accesses would be gathers and scatters, with little else to do");
    }

    code_.lanes = geometry_.lanes;
    if (key_.effort == Effort::Tuned && region_.extents[0].value_or(code_.lanes) >= code_.lanes &&
        function_.getInstructionCount() < kMostInstructionsTwice) {
      code_.leadIn = markStreams(function_, shapes, options_.item, options_.manifest, key_);
      kLeadIns.add(code_.leadIn != nullptr);
      addFastCode();
    } else {
      code_.careful = simd::vectorise(function_, shapes, remarks());
    }
    return std::move(code_);
  }

private:
  bool has(StringRef feature) const {
    return options_.machine.getMCSubtargetInfo()->checkFeatures(feature);
  }
  unsigned vectorRegisters() const { return vectorRegistersOf(options_.machine).count; }
  simd::Remarks *remarks() { return key_.explain ? &code_.remarks : nullptr; }

  /// Whether each run of a work-item loop is known to be a multiple of `step` long.
  bool divides(unsigned loop, unsigned step) const {
    const std::optional<uint32_t> &extent = region_.extents[loop];
    const bool piecesFit =
        geometry_.isWhole(loop) || (loop == 0 && geometry_.rowAlignment() % step == 0);
    return step == 1 || (piecesFit && extent && *extent % step == 0);
  }

  simd::Chunk chunkOf(const Tile &tile, bool isFast) const {
    const bool rowsAreShifted = code_.leadIn != nullptr;
    return withTile({.lanes = geometry_.lanes,
                     .isPartial = !isFast && (rowsAreShifted || !divides(0, geometry_.lanes)),
                     .mayDecline = isFast,
                     .smallObjects = key_.smallBuffers,
                     .hasGather = has("+avx512f") || has("+fast-gather"),
                     .hasScatter = has("+avx512f"),
                     .hasPermute = has("+avx512bw"),
                     .convertsLongs = has("+avx512dq"),
                     .calls = &calls_},
                    tile, function_, geometry_, rowsAreShifted);
  }

  simd::ShapeAnalysis analyseCareful() const { return {function_, chunkOf({}, false)}; }
  simd::ShapeAnalysis analyseFast(const Tile &tile) const {
    return {function_, chunkOf(tile, true)};
  }

  bool favoursScalar(const simd::ShapeAnalysis &careful) const {
    if (!TileCost(careful, vectorRegisters()).favoursScalar(region_.extents[0]))
      return false;
    // The rows of a tile may turn gathers into transposes.
    return key_.effort != Effort::Tuned || region_.extents[1] == 1U ||
           TileCost(analyseFast({2, 2}), vectorRegisters()).isMostlyScalarWork();
  }

  /// A work-item that runs alone can still put its loops on vectors, and have the built-in
  /// functions of its short vectors work on all elements at once.
  void vectoriseWithinItem() {
    kVectorsWithinItem.add();
    offerVectorForms(function_);
    const auto run = [&](const Twine &passes) {
      runLlvmPasses(function_, (passes + ",instcombine<no-verify-fixpoint>,simplifycfg").str(),
                    &options_.machine);
    };
    run("loop(indvars),loop-vectorize");
    if (function_.getInstructionCount() < kMostInstructionsTwice)
      run("slp-vectorizer");
  }

  RegionCode keepScalar(StringRef reason) {
    if (key_.effort == Effort::Tuned && key_.lanes > 1) {
      prefetchLaterRows(function_, key_);
      vectoriseWithinItem();
    }
    for (Instruction &instruction : instructions(function_))
      preventDivisionTrap(instruction);
    code_.careful = &function_;
    code_.whyScalar = reason;
    return std::move(code_);
  }

  void transposeRowWalks() {
    const RowWalks walks = findRowWalks(analyseCareful());
    walksRows_ = walks.exist;
    if (walks.transposable.empty())
      return;
    kRowWalks.add();
    unrollInPart(function_, walks.transposable, geometry_.lanes);
    runLlvmPasses(function_,
                  "simplifycfg,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg",
                  nullptr);
    simd::normaliseControlFlow(function_);
  }

  void addFastCode() {
    Region shape = region_;
    // Each row has a lead-in of its own.
    if (code_.leadIn)
      shape.extents[1] = 1;
    code_.choice =
        chooseTile(shape, TileCost(analyseFast({2, 2}), vectorRegisters()), geometry_, key_.plan);
    if (walksRows_)
      preferRival(code_.choice.rivals, kScalarPlan);
    const Tile &tile = code_.choice.tile;
    kTileColumns.add(tile.columns > 1);
    kTileRows.add(tile.rows > 1);
    code_.hasPartialTiles =
        code_.leadIn || !divides(0, code_.lanes * tile.columns) || !divides(1, tile.rows);
    const simd::ShapeAnalysis shapes = analyseFast(tile);
    if (code_.hasPartialTiles || shapes.insistsOnAnything())
      code_.careful = simd::vectorise(function_, analyseCareful(), remarks());

    simd::Remarks *fastRemarks = code_.careful ? nullptr : remarks();
    code_.fast = simd::splitOffFullIterations(function_, shapes)
                     ? simd::vectorise(function_, analyseFast(tile), fastRemarks)
                     : simd::vectorise(function_, shapes, fastRemarks);
  }

  const Region &region_;
  Function &function_;
  const CodeOptions &options_;
  const Geometry &geometry_;
  const VariantKey &key_;
  LaneCalls calls_;
  bool walksRows_ = false;
  RegionCode code_;
};

} // namespace

RegionCode compileRegion(const Region &region, const CodeOptions &options) {
  return RegionCompiler(region, options).compile();
}

} // namespace lanewise::cpu
