#include "compiler/cpu/plan/scalar_cost.h"

#include "abi/manifest.h"
#include "compiler/simd/analysis/access_groups.h"
#include "compiler/simd/analysis/addresses.h"

#include <set>

using namespace llvm;

namespace lanewise::cpu {
namespace {

constexpr double kLoopCycles = 0.5;
/// For a branch that depends on data: a share of a misprediction.
constexpr double kErraticBranchCycles = 3;
/// A lone work-item uses one element of each line that it fetches.
constexpr double kNewLineCycles = 1;
constexpr double kNewPageCycles = 4;
/// The share of a vector that a loop fills, for its short runs and its remainder.
constexpr double kLoopVectorUse = 0.6;
/// The share of work-items that take one side of a branch that depends on data.
constexpr double kBranchShare = 0.7;

struct Timing {
  double cycles;
  double latency;
};

Timing timingOf(const Instruction &instruction, const simd::ShapeAnalysis &shapes) {
  if (isFree(instruction) ||
      isa<GetElementPtrInst, ZExtInst, SExtInst, TruncInst, BitCastInst, FreezeInst>(instruction))
    return {0, 0};
  if (isa<LoadInst>(instruction))
    return {0.4, 6};
  if (isa<StoreInst>(instruction))
    return {0.8, 0};
  if (const auto call = cyclesOfCall(instruction, shapes))
    return {call->ofInstance, kCallCycles};
  if (instruction.mayWriteToMemory())
    return {kCallCycles, kCallCycles};
  if (usesDivider(instruction))
    return {4, 13};
  if (isa<FPMathOperator>(instruction) || instruction.getOpcode() == Instruction::Mul)
    return {0.4, 4};
  return {0.25, 1};
}

bool isErratic(const Instruction &terminator, const simd::ShapeAnalysis &shapes) {
  const auto *branch = dyn_cast<BranchInst>(&terminator);
  const auto *test =
      branch && branch->isConditional() ? dyn_cast<Instruction>(branch->getCondition()) : nullptr;
  return test && testsData(*test, shapes);
}

/// How many iterations LLVM's vectoriser will run at once. It may not reorder a sum of floats.
double iterationsPerVector(const LoopBodyCode &body, const simd::ShapeAnalysis &shapes,
                           const Chains &chains, const CpuCosts &costs) {
  if (!body.loop || body.loop->getNumBlocks() != 1 || chains.carried > 1)
    return 1;
  unsigned widest = 32;
  for (Instruction *instruction : body.code) {
    if (!instruction->mayReadOrWriteMemory() || isFree(*instruction))
      continue;
    if (!simd::isPlainAccess(*instruction) ||
        walkOf(*instruction, body.loop, shapes.chunk().smallObjects) > Walk::AlongRow)
      return 1;
    widest = std::max(widest, getLoadStoreType(instruction)->getScalarSizeInBits());
  }
  return std::max(1.0, kLoopVectorUse * costs.access.registerBits / widest);
}

/// Lanes run both sides of a branch, and a lone work-item one.
double shareOf(const BasicBlock &block, const simd::ShapeAnalysis &shapes,
               DenseMap<const BasicBlock *, double> &shares) {
  if (const auto known = shares.find(&block); known != shares.end())
    return known->second;
  const simd::Node &node = shapes.flow().nodeOf(&block);
  const BasicBlock *parent = shapes.flow().nodes()[node.parent].block;
  const double inherited = shares.lookup_or(parent, 1.0);
  const bool isOneSide =
      parent && !node.hasParentLanes && !node.loop && isErratic(*parent->getTerminator(), shapes);
  return shares[&block] = inherited * (isOneSide ? kBranchShare : 1);
}

/// The cache lines that one iteration fetches, and that neighbouring work-items would have shared.
class FetchedLines {
public:
  FetchedLines(const simd::ShapeAnalysis &shapes, const Loop *loop)
      : shapes_(shapes), loop_(loop) {}

  double cyclesToFetch(Instruction &access) {
    Value *pointer = getLoadStorePointerOperand(&access);
    if (!simd::isPlainAccess(access) || shapes_.shapeOf(pointer).span() == 0 ||
        getLoadStoreAddressSpace(&access) != static_cast<unsigned>(AddressSpace::Global))
      return 0;
    const bool smallObjects = shapes_.chunk().smallObjects;
    const Walk walk = walkOf(access, loop_, smallObjects);
    if (walk < Walk::NewLine)
      return 0;
    const simd::AddressSum address = simd::decomposeAddress(pointer, smallObjects);
    if (!seen_.emplace(address.root, address.terms, address.constant / kLineBytes).second)
      return 0;
    return walk == Walk::NewPage ? kNewPageCycles : kNewLineCycles;
  }

private:
  const simd::ShapeAnalysis &shapes_;
  const Loop *loop_;
  std::set<std::tuple<const Value *, decltype(simd::AddressSum::terms), int64_t>> seen_;
};

} // namespace

double scalarCyclesOf(const simd::ShapeAnalysis &shapes, const CpuCosts &costs, HotLoops hot) {
  double total = 0;
  DenseMap<const BasicBlock *, double> shares;
  for (const LoopBodyCode &body : loopBodiesOf(shapes, hot)) {
    double work = kLoopCycles;
    FetchedLines lines(shapes, body.loop);
    for (Instruction *instruction : body.code) {
      double cycles = timingOf(*instruction, shapes).cycles;
      if (isErratic(*instruction, shapes) &&
          !(body.loop && body.loop->isLoopLatch(instruction->getParent())))
        cycles += kErraticBranchCycles;
      cycles += lines.cyclesToFetch(*instruction);
      work += cycles * shareOf(*instruction->getParent(), shapes, shares);
    }
    const Chains chains = chainsOf(body, shapes.chunk().smallObjects, [&](const Instruction &step) {
      return timingOf(step, shapes).latency;
    });
    // The CPU runs ahead into the next work-item, or the next iteration, about twice as far in the
    // instructions of scalar code.
    total += body.repeats * chains.timeFor(work, static_cast<double>(body.code.size()) / 2) /
             iterationsPerVector(body, shapes, chains, costs);
  }
  return total;
}

} // namespace lanewise::cpu
