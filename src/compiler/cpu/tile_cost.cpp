// The figures are rounded from Zen 4 and Skylake-X. Only ratios between tiles matter.
#include "compiler/cpu/tile_cost.h"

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
constexpr double kSpillCycles = 0.7;
constexpr double kNewLineCycles = 0.5;
/// What each doubling of the work-items wastes on lanes that wait for others.
constexpr double kDivergenceWaste = 0.12;
/// Beyond this the code no longer runs from the micro-operation cache.
constexpr double kCachedInstructions = 4000;

struct Timing {
  /// The reciprocal of the throughput.
  double cycles;
  double latency;
  bool isScalarWork = false;
};

Timing timingOf(const Instruction &instruction, const simd::ShapeAnalysis &shapes) {
  if (const Value *pointer = getLoadStorePointerOperand(&instruction);
      pointer && !instruction.isAtomic()) {
    const simd::Shape &address = shapes.shapeOf(pointer);
    if (!address.hasBase())
      return {isa<StoreInst>(instruction) ? 24.0 : 13.0, 30, true};
    return {isa<StoreInst>(instruction) ? 1 : 0.5, 0};
  }
  if (isa<PHINode>(instruction) || instruction.isTerminator())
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

double total(const std::array<double, 4> &amounts, const Tile &tile) {
  return amounts[0] + amounts[simd::kColumns] * tile.columns + amounts[simd::kRows] * tile.rows +
         amounts[simd::kColumns | simd::kRows] * tile.columns * tile.rows;
}

} // namespace

TileCost::TileCost(const simd::ShapeAnalysis &shapes, unsigned vectorRegisters)
    : shapes_(shapes), vectorRegisters_(vectorRegisters) {
  MapVector<const Loop *, std::vector<const Instruction *>> code;
  for (const simd::Node &node : shapes.flow().nodes())
    if (node.block)
      append_range(code[shapes.flow().loops().getLoopFor(node.block)],
                   make_pointer_range(*node.block));
  for (const auto &[loop, instructions] : code)
    bodies_.push_back(measure(loop, instructions));
}

TileCost::Body TileCost::measure(const Loop *loop, ArrayRef<const Instruction *> code) const {
  Body body{.repeats = std::pow(kAssumedTrips, loop ? loop->getLoopDepth() : 0)};
  // When each value is ready, counted from the body's start and from the loop's phis.
  DenseMap<const Value *, double> ready;
  DenseMap<const Value *, double> carried;
  for (const Instruction *instruction : code) {
    const Timing timing = timingOf(*instruction, shapes_);
    const simd::PartAxes axes = shapes_.shapeOf(instruction).axes;
    body.instructions += timing.cycles > 0.1;
    body.cycles[axes] += timing.cycles;
    body.scalarCycles += timing.isScalarWork ? timing.cycles : 0;
    if (const Value *pointer = getLoadStorePointerOperand(instruction);
        loop && pointer && shapes_.shapeOf(pointer).span() > 0)
      body.lineCycles[axes & simd::kRows] += kNewLineCycles;
    body.diverges |=
        instruction->isTerminator() && shapes_.flow().nodeOf(instruction->getParent()).isDivergent;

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
  countRegisters(code, loop, body);
  return body;
}

void TileCost::countRegisters(ArrayRef<const Instruction *> code, const Loop *loop,
                              Body &body) const {
  SmallPtrSet<const Value *, 32> live;
  ByAxes inUse{};
  const auto weightOf = [&](const Value *value) -> double {
    // A load can be an operand in memory, and masks have registers of their own.
    if (!isa<Instruction>(value) || shapes_.shapeOf(value).hasBase() ||
        value->getType()->isIntegerTy(1) || (isa<LoadInst>(value) && value->hasOneUse()))
      return 0;
    const bool isInvariant = loop && loop->isLoopInvariant(value);
    return (value->getType()->getScalarSizeInBits() > 32 ? 2 : 1) * (isInvariant ? 0.5 : 1);
  };
  const auto use = [&](const Value *value) {
    if (live.insert(value).second)
      inUse[shapes_.shapeOf(value).axes] += weightOf(value);
  };
  if (loop)
    for (const PHINode &phi : loop->getHeader()->phis())
      use(phi.getIncomingValueForBlock(loop->getLoopLatch()));
  for (const Instruction *instruction : reverse(code)) {
    if (total(inUse, {2, 2}) > total(body.registers, {2, 2}))
      body.registers = inUse;
    if (live.erase(instruction))
      inUse[shapes_.shapeOf(instruction).axes] -= weightOf(instruction);
    if (!isa<PHINode>(instruction))
      for_each(instruction->operand_values(), use);
  }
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
