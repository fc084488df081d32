// The figures are rounded from Zen 4 and Skylake-X. Only ratios between tiles matter.
#include "compiler/cpu/tile_cost.h"

#include "compiler/cpu/row_walks.h"
#include "compiler/simd/addresses.h"
#include "compiler/simd/record_access.h"
#include "compiler/simd/transposed_access.h"
#include "compiler/support/arithmetic_fence.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

using namespace llvm;

namespace lanewise::cpu {
namespace {

constexpr double kAssumedTrips = 24;
/// How far ahead the CPU finds independent work on its own.
constexpr double kWindowInstructions = 96;
constexpr double kLoopCycles = 1;
constexpr double kScalarCycles = 0.35;
constexpr double kMispredictionCycles = 8;
constexpr double kSpillCycles = 0.7;
constexpr double kNewLineCycles = 0.5;
constexpr double kNewPageCycles = 6;
constexpr int64_t kPageBytes = 4096;
/// A work-item that moves this much at once, as with a float16, fills a vector on its own.
constexpr double kWholeVectorBytes = 64;
/// What each doubling of the work-items wastes on lanes that wait for others.
constexpr double kDivergenceWaste = 0.12;
/// Beyond this the code no longer runs from the micro-operation cache.
constexpr double kCachedInstructions = 4000;

struct Timing {
  /// The reciprocal of the throughput.
  double cycles;
  double latency;
  bool isScalarWork = false;
  /// Spent once for all rows of a tile.
  double cyclesPerColumn = 0;
};

/// The time of a whole group, shared among its members.
Timing timingOf(const simd::AccessGroup &group, const simd::ShapeAnalysis &shapes) {
  const simd::Shape &address = shapes.shapeOf(getLoadStorePointerOperand(group.leader));
  const double lanes = shapes.chunk().lanes;
  const auto members = static_cast<double>(group.members.size());
  const bool stores = isa<StoreInst>(group.leader);
  const auto bytes = static_cast<double>(
      group.leader->getDataLayout().getTypeStoreSize(getLoadStoreType(group.leader)));
  if (simd::isTransposed(group, shapes))
    return {.cycles = 2, .latency = 12, .cyclesPerColumn = (stores ? 1 : 0.8) * lanes};
  if (address.hasBase()) {
    SmallDenseSet<int64_t> starts;
    for (const int64_t offset : address.offsets)
      starts.insert(static_cast<int64_t>(
          std::floor(static_cast<double>(offset - address.lowestOffset()) / (bytes * lanes))));
    const double windows = std::max<double>(starts.size(), members);
    if (windows <= members * std::max(lanes / 2, 2.0))
      return {windows * ((stores ? 1 : 0.5) + 0.4 * std::log2(windows)) / members,
              windows > 1 ? 6.0 : 0.0, members * bytes >= kWholeVectorBytes};
  }
  if (simd::isRecordAccess(group, shapes.chunk().lanes))
    return {1.5 * lanes / members, 30, true};
  return {(stores ? 1.2 : 0.95) * lanes, 30, true};
}

Timing timingOf(const Instruction &instruction, const simd::ShapeAnalysis &shapes) {
  if (isa<PHINode>(instruction) || instruction.isTerminator() || simd::isHint(instruction) ||
      isArithmeticFence(instruction))
    return {0, 0};
  if (shapes.shapeOf(&instruction).hasBase())
    return {0.05, 0};
  if (instruction.mayWriteToMemory())
    return {24, 24, true};
  const auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  if (instruction.isIntDivRem() || instruction.getOpcode() == Instruction::FDiv ||
      (intrinsic && intrinsic->getIntrinsicID() == Intrinsic::sqrt))
    return {4, 12};
  const double halves = instruction.getType()->getScalarSizeInBits() > 32 ? 2 : 1;
  if (isa<FPMathOperator>(instruction) || instruction.getOpcode() == Instruction::Mul)
    return {0.4 * halves, 4};
  return {0.3 * halves, 2};
}

bool jumpsFar(Value *pointer, const Loop &loop, const simd::ShapeAnalysis &shapes) {
  const bool isSmall = shapes.chunk().smallObjects;
  return std::abs(simd::stepPerIteration(simd::decomposeAddress(pointer, isSmall), loop, isSmall)
                      .value_or(0)) >= kPageBytes;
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
    return (value->getType()->getScalarSizeInBits() > 32 ? 2 : 1) * (isInvariant ? 0.5 : 1);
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

TileCost::TileCost(const simd::ShapeAnalysis &shapes, unsigned vectorRegisters)
    : lanes_(shapes.chunk().lanes), vectorRegisters_(vectorRegisters),
      mayDecline_(shapes.insistsOnAnything()) {
  MapVector<const Loop *, std::vector<Instruction *>> code;
  const std::vector<simd::Node> &nodes = shapes.flow().nodes();
  for (unsigned index = 0; index < nodes.size(); ++index) {
    BasicBlock *block = nodes[index].block;
    if (block && simd::isRarelyEntered(*block))
      index = nodes[index].subtreeEnd - 1;
    else if (block)
      append_range(code[shapes.flow().loops().getLoopFor(block)], make_pointer_range(*block));
  }
  for (const auto &[loop, instructions] : code)
    bodies_.push_back(measure(shapes, loop, instructions));
}

TileCost::Body TileCost::measure(const simd::ShapeAnalysis &shapes, const Loop *loop,
                                 ArrayRef<Instruction *> code) {
  DenseMap<const Instruction *, Timing> accesses;
  DenseSet<const Instruction *> leaders;
  for (Instruction *instruction : code)
    if (instruction->isTerminator())
      for (const simd::AccessGroup &group :
           simd::groupAccesses(*instruction->getParent(), shapes)) {
        leaders.insert(group.leader);
        for (const simd::GroupedAccess &member : group.members)
          accesses[member.access] = timingOf(group, shapes);
      }

  Body body{.repeats = std::pow(kAssumedTrips, loop ? loop->getLoopDepth() : 0)};
  // When each value is ready, counted from the body's start and from the loop's phis.
  DenseMap<const Value *, double> ready;
  DenseMap<const Value *, double> carried;
  for (Instruction *instruction : code) {
    const Timing timing = accesses.lookup_or(instruction, timingOf(*instruction, shapes));
    body.itemCycles +=
        isa<PHINode, CastInst, GetElementPtrInst>(instruction)
            ? 0
            : std::max(kScalarCycles, timing.isScalarWork ? timing.cycles / shapes.chunk().lanes / 2
                                                          : timing.cycles);
    body.walksRaggedRows |=
        loop && shapes.flow().endOf(*loop).isDivergent && walksOwnRow(*instruction, *loop, shapes);
    const simd::PartAxes axes = shapes.shapeOf(instruction).axes;
    body.instructions += timing.cycles > 0.1;
    body.cycles[axes] += timing.cycles;
    body.cycles[simd::kColumns] += timing.cyclesPerColumn;
    body.scalarCycles += timing.isScalarWork ? timing.cycles : 0;
    if (Value *pointer = getLoadStorePointerOperand(instruction);
        loop && leaders.contains(instruction) && shapes.shapeOf(pointer).span() > 0)
      body.lineCycles[axes & simd::kRows] +=
          jumpsFar(pointer, *loop, shapes) ? kNewPageCycles : kNewLineCycles;
    body.diverges |=
        instruction->isTerminator() && shapes.flow().nodeOf(instruction->getParent()).isDivergent;

    if (loop && isa<PHINode>(instruction) && instruction->getParent() == loop->getHeader()) {
      carried[instruction] = 0;
      continue;
    }
    double start = 0;
    for (const Value *operand : instruction->operands()) {
      start = std::max(start, ready.lookup(operand));
      if (const auto earlier = carried.find(operand); earlier != carried.end()) {
        const double done = earlier->second + timing.latency;
        carried[instruction] = std::max(carried.lookup(instruction), done);
      }
    }
    ready[instruction] = start + timing.latency;
    body.longestChain = std::max(body.longestChain, start + timing.latency);
  }
  if (loop)
    for (const PHINode &phi : loop->getHeader()->phis())
      body.carriedChain = std::max(
          body.carriedChain, carried.lookup(phi.getIncomingValueForBlock(loop->getLoopLatch())));
  body.registers = countRegisters(shapes, loop, code);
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
    const double exposed = std::min(1.0, body.instructions * parts / kWindowInstructions);
    const double chain = std::max(body.carriedChain, body.longestChain * exposed);
    // Work and chain never overlap perfectly.
    double time = std::hypot(work, chain);
    if (body.diverges)
      time *= 1 + kDivergenceWaste * std::log2(parts);
    cycles += body.repeats * time * (1 + body.instructions * parts / (4 * kCachedInstructions));
  }
  return cycles / parts;
}

bool TileCost::favoursScalar(std::optional<uint32_t> rowItems) const {
  if (!isMostlyScalarWork())
    return false;
  // Every lane would wait for the longest row, and pay for a whole gather each time.
  if (any_of(bodies_, [](const Body &body) { return body.walksRaggedRows; }))
    return true;
  const Body &body = bodies_.front();
  const unsigned items = std::min(rowItems.value_or(lanes_), lanes_);
  const double perItem = body.itemCycles + (body.diverges ? kMispredictionCycles : 0);
  return bodies_.size() == 1 && items * perItem < total(body.cycles, {});
}

bool TileCost::isMostlyScalarWork() const {
  double scalar = 0;
  double all = 0;
  for (const Body &body : bodies_) {
    scalar += body.repeats * body.scalarCycles;
    all += body.repeats * total(body.cycles, {});
  }
  return 2 * scalar > all;
}

} // namespace lanewise::cpu
