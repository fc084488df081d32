#include "compiler/cpu/plan/lane_count.h"

#include "compiler/cpu/item/group_shapes.h"
#include "compiler/cpu/plan/chunks.h"
#include "compiler/cpu/plan/tile_cost.h"
#include "compiler/support/tally.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

const Tally kHalvedLanes("halved-lanes");

constexpr unsigned kWideBits = 64;
/// Narrow values would leave half of each register empty.
constexpr int64_t kNarrowWeight = 2;
constexpr double kRequiredGain = 1.3;
/// Longer code has enough independent work.
constexpr unsigned kMostInstructionsToWait = 400;

/// Sums and products of integers are mostly addresses, and say nothing about the data.
bool computesOnData(const Instruction &instruction) {
  return instruction.getType()->isFPOrFPVectorTy() ||
         (instruction.getOpcode() == Instruction::Xor &&
          instruction.getType()->getScalarSizeInBits() > 1);
}

bool isMostlyWide(const Function &function) {
  int64_t balance = 0;
  for (const Instruction &instruction : instructions(function))
    if (computesOnData(instruction))
      balance += instruction.getType()->getScalarSizeInBits() == kWideBits ? 1 : -kNarrowWeight;
  return balance > 0;
}

} // namespace

void fitLanesToValues(ItemFunction &item, const VariantKey &key, const CpuTarget &target) {
  const CpuCosts &costs = target.costs();
  const unsigned fewer = costs.access.registerBits / kWideBits;
  Function &function = *item.function;
  if (fewer >= item.geometry.lanes || !isMostlyWide(function))
    return;
  const auto cyclesPerItem = [&](unsigned lanes) {
    const simd::ShapeAnalysis shapes(function, withTile(chunkFor(target, lanes, key.smallBuffers),
                                                        {}, function, item.geometry, false));
    return TileCost(shapes, costs.registers).cyclesPerVector({}) / lanes;
  };
  if (key.effort == Effort::Quick && function.getInstructionCount() < kMostInstructionsToWait &&
      cyclesPerItem(fewer) > kRequiredGain * cyclesPerItem(item.geometry.lanes))
    return;
  kHalvedLanes.add();
  item.geometry.lanes = fewer;
}

} // namespace lanewise::cpu
