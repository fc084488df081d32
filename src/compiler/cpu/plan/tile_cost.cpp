// The figures for arithmetic are rounded from Zen 4 and Skylake-X.
#include "compiler/cpu/plan/tile_cost.h"

#include "compiler/simd/memory/access_plan.h"

#include <cmath>

using namespace llvm;

namespace lanewise::cpu {
namespace {

constexpr double kLoopCycles = 1;
constexpr double kSpillCycles = 0.7;
constexpr double kNewLineCycles = 0.5;
constexpr double kNewPageCycles = 6;
/// For each lane that follows a row of its own, as their lines crowd each other out of the cache.
constexpr double kOwnRowCycles = 1.2;
/// What each doubling of the work-items wastes on lanes that wait for others.
constexpr double kDivergenceWaste = 0.12;
/// The longest of a vector's trip counts over their mean, where those depend on data.
constexpr double kRaggedTrips = 2.2;
/// Beyond this the code no longer runs from the micro-operation cache.
constexpr double kCachedInstructions = 4000;

struct Timing {
  /// The reciprocal of the throughput.
  double cycles;
  double latency;
  /// Spent once for all rows of a tile.
  double cyclesPerColumn = 0;
};

Timing timingOf(const Instruction &instruction, const simd::ShapeAnalysis &shapes) {
  if (isFree(instruction))
    return {0, 0};
  if (shapes.shapeOf(&instruction).hasBase())
    return {0.05, 0};
  if (const auto call = cyclesOfCall(instruction, shapes))
    return {call->ofVector, kCallCycles};
  if (instruction.mayWriteToMemory())
    return {24, 24};
  const double registers =
      shapes.chunk().registersFor(instruction.getType()->getScalarSizeInBits());
  if (usesDivider(instruction) || instruction.isIntDivRem())
    return {4 * registers, 12};
  if (isa<FPMathOperator>(instruction) || instruction.getOpcode() == Instruction::Mul)
    return {0.4 * registers, 4};
  return {0.3 * registers, 2};
}

bool isRagged(const Loop &loop, const simd::ShapeAnalysis &shapes) {
  SmallVector<BasicBlock *> exiting;
  loop.getExitingBlocks(exiting);
  return any_of(exiting, [&](const BasicBlock *block) {
    const auto *test = dyn_cast<Instruction>(block->getTerminator()->getOperand(0));
    return test && !shapes.shapeOf(test).hasBase() && testsData(*test, shapes);
  });
}

double total(const std::array<double, 4> &amounts, const Tile &tile) {
  return amounts[0] + amounts[simd::kColumns] * tile.columns + amounts[simd::kRows] * tile.rows +
         amounts[simd::kColumns | simd::kRows] * tile.columns * tile.rows;
}

/// The vector registers in use where most are.
std::array<double, 4> countRegisters(const simd::ShapeAnalysis &shapes, const Loop *loop,
                                     ArrayRef<Instruction *> code) {
  SmallPtrSet<const Value *, 32> live;
  std::array<double, 4> inUse{};
  std::array<double, 4> most{};
  const auto weightOf = [&](const Value *value) -> double {
    // A load can be an operand in memory, and masks have registers of their own.
    if (!isa<Instruction>(value) || shapes.shapeOf(value).hasBase() ||
        value->getType()->isIntegerTy(1) || (isa<LoadInst>(value) && value->hasOneUse()))
      return 0;
    const bool isInvariant = loop && loop->isLoopInvariant(value);
    return shapes.chunk().registersFor(value->getType()->getScalarSizeInBits()) *
           (isInvariant ? 0.5 : 1);
  };
  const auto use = [&](const Value *value) {
    if (live.insert(value).second)
      inUse[shapes.shapeOf(value).axes] += weightOf(value);
  };
  if (loop)
    for (const PHINode &phi : loop->getHeader()->phis())
      use(phi.getIncomingValueForBlock(loop->getLoopLatch()));
  for (const Instruction *instruction : reverse(code)) {
    if (total(inUse, {2, 2}) > total(most, {2, 2}))
      most = inUse;
    if (live.erase(instruction))
      inUse[shapes.shapeOf(instruction).axes] -= weightOf(instruction);
    if (!isa<PHINode>(instruction))
      for_each(instruction->operand_values(), use);
  }
  return most;
}

} // namespace

TileCost::TileCost(const simd::ShapeAnalysis &shapes, unsigned vectorRegisters, HotLoops hot)
    : vectorRegisters_(vectorRegisters), mayDecline_(shapes.insistsOnAnything()) {
  for (const LoopBodyCode &source : loopBodiesOf(shapes, hot))
    bodies_.push_back(measure(shapes, source));
}

TileCost::Body TileCost::measure(const simd::ShapeAnalysis &shapes, const LoopBodyCode &source) {
  const simd::Chunk &chunk = shapes.chunk();
  Body body{.repeats = source.repeats};
  if (source.loop && isRagged(*source.loop, shapes))
    body.repeats *= kRaggedTrips;

  DenseMap<const Instruction *, Timing> accesses;
  for (Instruction *last : source.code) {
    if (!last->isTerminator())
      continue;
    const simd::Node &node = shapes.flow().nodeOf(last->getParent());
    body.diverges |= node.isDivergent;
    const bool isMasked = chunk.isPartial || node.firstOwed;
    for (const simd::AccessGroup &group : simd::groupAccesses(*last->getParent(), shapes)) {
      simd::AccessPlan plan = simd::planAccess(
          group, shapes, isMasked ? simd::Fullness::Masked : simd::Fullness::WholeChunk);
      const Walk walk = walkOf(*group.leader, source.loop, chunk.smallObjects);
      extraPieces_ += plan.pieces - 1;
      loopsOverGathers_ |= source.loop && plan.isLaneByLane();
      if (plan.isLaneByLane() && walk == Walk::AlongRow)
        plan.cycles += kOwnRowCycles * chunk.lanes;
      const double members = group.members.size();
      for (const simd::GroupedAccess &member : group.members)
        accesses[member.access] = {plan.cycles / members, plan.latency,
                                   plan.cyclesPerColumn / members};
      if (source.loop && shapes.shapeOf(getLoadStorePointerOperand(group.leader)).span() > 0)
        body.lineCycles[shapes.shapeOf(group.leader).axes & simd::kRows] +=
            walk == Walk::NewPage ? kNewPageCycles : kNewLineCycles;
    }
  }

  const auto timing = [&](const Instruction &instruction) {
    return accesses.lookup_or(&instruction, timingOf(instruction, shapes));
  };
  for (const Instruction *instruction : source.code) {
    const auto [cycles, latency, cyclesPerColumn] = timing(*instruction);
    body.instructions += cycles > 0.1;
    body.cycles[shapes.shapeOf(instruction).axes] += cycles;
    body.cycles[simd::kColumns] += cyclesPerColumn;
  }
  body.chains = chainsOf(source, chunk.smallObjects,
                         [&](const Instruction &step) { return timing(step).latency; });
  body.registers = countRegisters(shapes, source.loop, source.code);
  return body;
}

double TileCost::cyclesPerVector(const Tile &tile) const {
  const double parts = tile.columns * tile.rows;
  double cycles = 0;
  for (const Body &body : bodies_) {
    const double registers = total(body.registers, tile);
    const double spilled = std::max(0.0, registers - (vectorRegisters_ - 2));
    double work = total(body.cycles, tile) + total(body.lineCycles, tile) + kLoopCycles;
    if (spilled > 0)
      work += kSpillCycles * body.instructions * parts * spilled / registers;
    double time = body.chains.timeFor(work, body.instructions * parts);
    if (body.diverges)
      time *= 1 + kDivergenceWaste * std::log2(parts);
    cycles += body.repeats * time * (1 + body.instructions * parts / (4 * kCachedInstructions));
  }
  return cycles / parts;
}

} // namespace lanewise::cpu
