#include "compiler/cpu/plan/region_code.h"

#include "compiler/cpu/item/group_shapes.h"
#include "compiler/cpu/item/unrolling.h"
#include "compiler/cpu/item/waiting.h"
#include "compiler/cpu/plan/chunks.h"
#include "compiler/cpu/plan/row_walks.h"
#include "compiler/cpu/plan/scalar_cost.h"
#include "compiler/cpu/plan/streaming.h"
#include "compiler/kernel/collectives.h"
#include "compiler/simd/analysis/full_iterations.h"
#include "compiler/simd/vectorise.h"
#include "compiler/support/llvm_passes.h"
#include "compiler/support/tally.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

const Tally kTileColumns("tile-columns");
const Tally kTileRows("tile-rows");
const Tally kLeadIns("lead-ins");
const Tally kRowWalks("row-walks");
const Tally kScalarByCost("scalar-by-cost");

/// A longer region gains too little from a second copy to pay for compiling it.
constexpr unsigned kMostInstructionsTwice = 6000;
// Vector code takes longer to compile, for which it must gain this much more.
constexpr double kChargePerPiece = 0.0005;
constexpr double kChargePerInstruction = 0.0003;
constexpr double kMostCharge = 1.5;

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
    if (geometry_.lanes == 1 && key_.schedule.plan == kScalarPlan)
      return keepScalar("the scalar plan was timed as faster, or asked for");
    if (geometry_.lanes == 1)
      return keepScalar(key_.lanes == 1 ? "one lane was asked for"
                                        : "the kernel does not suit lanes");

    simd::normaliseControlFlow(function_);
    std::optional<simd::ShapeAnalysis> shapes(std::in_place, function_, chunkOf({}, false));
    const ScalarEstimate scalar = estimateScalar(*shapes);
    if (key_.effort == Effort::Tuned && transposeRowWalks(*shapes))
      shapes.emplace(function_, chunkOf({}, false));
    const bool hasFastCode = key_.effort == Effort::Tuned &&
                             region_.extents[0].value_or(geometry_.lanes) >= geometry_.lanes &&
                             function_.getInstructionCount() < kMostInstructionsTwice;
    if (estimateAndFavourScalar(*shapes, scalar, hasFastCode) && mayBeScalar &&
        key_.schedule.plan == kModelPlan) {
      kScalarByCost.add();
      return keepScalar("scalar code is expected to be faster");
    }
    if (!mayBeScalar)
      code_.gainOverScalar.reset();

    code_.lanes = geometry_.lanes;
    if (hasFastCode) {
      code_.leadIn = markStreams(function_, *shapes, options_.item, options_.manifest, key_);
      kLeadIns.add(code_.leadIn != nullptr);
      addFastCode();
    } else {
      code_.careful = simd::vectorise(function_, *shapes, remarks());
    }
    return std::move(code_);
  }

private:
  /// Cycles for one work-item, by each guess at the hot loops. One loop needs no second guess.
  struct ScalarEstimate {
    double deepest;
    std::optional<double> everyInnermost;
  };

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
    simd::Chunk chunk = vector_;
    chunk.isPartial = !isFast && (rowsAreShifted || !divides(0, geometry_.lanes));
    chunk.mayDecline = isFast;
    chunk.callees = &options_.callees;
    return withTile(std::move(chunk), tile, function_, geometry_, rowsAreShifted);
  }

  simd::ShapeAnalysis analyseCareful() const { return {function_, chunkOf({}, false)}; }
  simd::ShapeAnalysis analyseFast(const Tile &tile) const {
    return {function_, chunkOf(tile, true)};
  }

  ScalarEstimate estimateScalar(const simd::ShapeAnalysis &shapes) const {
    ScalarEstimate estimate{.deepest = scalarCyclesOf(shapes, costs_, HotLoops::Deepest)};
    if (shapes.flow().loops().getLoopsInPreorder().size() > 1)
      estimate.everyInnermost = scalarCyclesOf(shapes, costs_, HotLoops::EveryInnermost);
    return estimate;
  }

  /// Scalar code is never far behind other compilers', so vector code must win on both guesses at
  /// the hot loops. `vector` is the estimate for the first.
  double shareOfGainOnEitherGuess(const simd::ShapeAnalysis &shapes, const TileCost &vector,
                                  const ScalarEstimate &scalar) const {
    if (!scalar.everyInnermost)
      return 1;
    const TileCost spread(shapes, costs_.registers, HotLoops::EveryInnermost);
    return std::min(*scalar.everyInnermost / scalar.deepest * vector.cyclesPerVector({}) /
                        spread.cyclesPerVector({}),
                    1.0);
  }

  bool estimateAndFavourScalar(const simd::ShapeAnalysis &careful, const ScalarEstimate &scalar,
                               bool hasFastCode) {
    const TileCost single(careful, costs_.registers);
    double perVector = single.cyclesPerVector({});
    if (hasFastCode) {
      tileCost_.emplace(analyseFast({2, 2}), costs_.registers);
      code_.choice = chooseTile(region_, *tileCost_, geometry_, key_.schedule.plan);
      perVector = std::min(perVector, code_.choice.cycles);
    }
    const uint32_t row = region_.extents[0].value_or(geometry_.lanes);
    const double vector = perVector * divideCeil(row, geometry_.lanes) / row;
    code_.gainOverScalar =
        scalar.deepest / vector * shareOfGainOnEitherGuess(careful, single, scalar);
    code_.loopsOverGathers = (tileCost_ ? *tileCost_ : single).loopsOverGathers();
    const unsigned size =
        function_.getInstructionCount() + options_.callees.instructionsToVectorise();
    code_.instructions = size;
    const double charge = single.extraPieces() * kChargePerPiece + size * kChargePerInstruction;
    const bool isScalar = *code_.gainOverScalar < 1 + std::min(charge, kMostCharge);
    code_.cycles = isScalar ? scalar.deepest : vector;
    return isScalar;
  }

  RegionCode keepScalar(StringRef reason) {
    code_.choice.tile = {};
    code_.careful = scalarForm_;
    code_.whyScalar = reason;
    return std::move(code_);
  }

  bool transposeRowWalks(const simd::ShapeAnalysis &shapes) {
    const SmallVector<Unrolling> loops = findTransposableLoops(shapes);
    if (loops.empty())
      return false;
    kRowWalks.add();
    ValueToValueMapTy copies;
    scalarForm_ = CloneFunction(&function_, copies);
    unrollInPart(function_, loops);
    runLlvmPasses(function_,
                  "simplifycfg,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg",
                  nullptr);
    simd::normaliseControlFlow(function_);
    return true;
  }

  void addFastCode() {
    // Each row has a lead-in of its own.
    if (code_.leadIn) {
      Region row = region_;
      row.extents[1] = 1;
      code_.choice = chooseTile(row, *tileCost_, geometry_, key_.schedule.plan);
    }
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
  /// The region, without what was done to it for the sake of vectors.
  Function *scalarForm_ = &function_;
  const simd::Chunk vector_ = chunkFor(options_.target, geometry_.lanes, key_.smallBuffers);
  const CpuCosts &costs_ = options_.target.costs();
  std::optional<TileCost> tileCost_;
  RegionCode code_;
};

} // namespace

RegionCode compileRegion(const Region &region, const CodeOptions &options) {
  return RegionCompiler(region, options).compile();
}

} // namespace lanewise::cpu
