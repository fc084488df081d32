#include "compiler/cpu/item/unrolling.h"

#include "compiler/cpu/common/loop_bodies.h"
#include "compiler/cpu/item/barriers.h"
#include "compiler/support/loop_analyses.h"
#include "compiler/support/tally.h"

#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

const Tally kUnrolledLoops("unrolled-loops");

/// Instructions that an unrolled loop may have, by what unrolling gains.
struct Budget {
  unsigned plain;
  unsigned withBarrier;
  unsigned withPrivateArray;
  unsigned function;
};
constexpr Budget kQuick{320, 0, 400, 6'000};
constexpr Budget kTuned{320, 700, 4'000, 30'000};
/// A larger array would not fit in registers anyway.
constexpr uint64_t kMostPromotedBytes = 1024;
constexpr unsigned kMostUncertainTrips = 4;

bool indexesSmallPrivateArray(const Instruction &instruction, const Loop &loop,
                              ScalarEvolution &evolution) {
  const Value *address = getLoadStorePointerOperand(&instruction);
  const auto *array = address ? dyn_cast<AllocaInst>(getUnderlyingObject(address)) : nullptr;
  if (!array || array->getAllocationSize(array->getDataLayout()) > kMostPromotedBytes)
    return false;
  return !evolution.isLoopInvariant(evolution.getSCEV(const_cast<Value *>(address)), &loop);
}

/// Whether the instruction makes the stride of a tree or a butterfly network.
bool isStride(const Instruction &instruction, const Loop &loop) {
  const auto isCounter = [&](const Value *value) {
    return isa<PHINode>(value) && cast<PHINode>(value)->getParent() == loop.getHeader();
  };
  if (instruction.isShift() && !loop.isLoopInvariant(instruction.getOperand(1)))
    return true;
  const bool scales = instruction.isShift() || instruction.isIntDivRem() ||
                      instruction.getOpcode() == Instruction::Mul;
  return scales && isCounter(instruction.getOperand(0)) && any_of(instruction.users(), isCounter);
}

/// How many instructions unrolling would leave, or nothing if it is not worth it.
std::optional<uint64_t> unrolledSize(const Loop &loop, unsigned trips, const Budget &budget,
                                     ScalarEvolution &evolution) {
  uint64_t size = 0;
  bool waits = false;
  bool doubles = false;
  unsigned allowed = 0;
  for (const BasicBlock *block : loop.blocks())
    for (const Instruction &instruction : *block) {
      size += !isa<PHINode, CastInst, GetElementPtrInst, BranchInst>(instruction);
      waits |= isGroupCollective(instruction);
      doubles |= isStride(instruction, loop);
      if (indexesSmallPrivateArray(instruction, loop, evolution))
        allowed = std::max(allowed, budget.withPrivateArray);
    }
  if (waits)
    allowed = std::max(allowed, doubles ? budget.withBarrier : 0);
  else if (loop.isInnermost())
    allowed = std::max(allowed, budget.plain);
  size *= trips;
  return size <= allowed ? std::optional(size) : std::nullopt;
}

/// A very short loop that may end early is worth it if that frees a private array.
unsigned tripsToUnroll(const Loop &loop, ScalarEvolution &evolution) {
  if (const unsigned trips = evolution.getSmallConstantTripCount(&loop))
    return trips;
  const unsigned most = evolution.getSmallConstantMaxTripCount(&loop);
  const auto indexesArray = [&](const BasicBlock *block) {
    return any_of(*block, [&](const Instruction &any) {
      return indexesSmallPrivateArray(any, loop, evolution);
    });
  };
  return most <= kMostUncertainTrips && any_of(loop.blocks(), indexesArray) ? most : 0;
}

/// The analyses that LLVM's unroller keeps up to date.
struct Unroller : LoopAnalyses {
  TargetTransformInfo target;
  OptimizationRemarkEmitter remarks;

  explicit Unroller(Function &function)
      : LoopAnalyses(function), target(function.getDataLayout()), remarks(&function) {
    for (Loop *loop : to_vector(loops)) {
      simplifyLoop(loop, &dominators, &loops, &evolution, &assumptions, nullptr, false);
      formLCSSARecursively(*loop, dominators, &loops, &evolution);
    }
  }

  /// Iterations left over run in a loop of their own.
  bool unroll(Loop &loop, unsigned count) {
    const unsigned multiple = evolution.getSmallConstantTripMultiple(&loop);
    const UnrollLoopOptions options{.Count = count,
                                    .Runtime = multiple % count != 0,
                                    .AllowExpensiveTripCount = true,
                                    .ForgetAllSCEV = true};
    return UnrollLoop(&loop, options, &loops, &evolution, &dominators, &assumptions, &target,
                      &remarks, true) != LoopUnrollResult::Unmodified;
  }
};

} // namespace

bool unrollLoops(Function &function, Effort effort) {
  const Budget &budget = effort == Effort::Tuned ? kTuned : kQuick;
  Unroller unroller(function);
  uint64_t total = function.getInstructionCount();
  // An outer loop waits for the next round, when its size after cleaning up is known.
  SmallPtrSet<const Loop *, 8> changed;
  bool unrolled = false;
  const SmallVector<Loop *, 4> outerFirst = unroller.loops.getLoopsInPreorder();
  for (Loop *loop : reverse(outerFirst)) {
    const unsigned trips = tripsToUnroll(*loop, unroller.evolution);
    if (trips == 0 || changed.contains(loop) || hasUnrollTransformation(loop) & TM_Disable)
      continue;
    const std::optional<uint64_t> size = unrolledSize(*loop, trips, budget, unroller.evolution);
    if (!size || total + *size > budget.function)
      continue;
    total += *size;
    for (const Loop *outer = loop->getParentLoop(); outer; outer = outer->getParentLoop())
      changed.insert(outer);
    unrolled |= unroller.unroll(*loop, trips);
  }
  kUnrolledLoops.add(unrolled);
  return unrolled;
}

void unrollInPart(Function &function, ArrayRef<Unrolling> loops) {
  Unroller unroller(function);
  for (const auto [header, count] : loops) {
    Loop &loop = *unroller.loops.getLoopFor(header);
    const unsigned most = unroller.evolution.getSmallConstantMaxTripCount(&loop);
    if (most != 0 && most < count)
      continue;
    markAsShort(loop, count);
    unroller.unroll(loop, count);
  }
}

} // namespace lanewise::cpu
