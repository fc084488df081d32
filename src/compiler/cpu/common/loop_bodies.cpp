#include "compiler/cpu/common/loop_bodies.h"

#include "compiler/library/machine_operations.h"
#include "compiler/simd/analysis/addresses.h"
#include "compiler/support/arithmetic_fence.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <cmath>

using namespace llvm;

namespace lanewise::cpu {
namespace {

constexpr const char *kShortness = "lanewise.loop.shortness";
/// How far ahead the CPU finds independent work on its own.
constexpr double kWindowInstructions = 96;
constexpr int64_t kPageBytes = 4096;
/// In instructions. A longer body hides the wait.
constexpr size_t kLongestRecurrence = 400;

bool isCounted(const BasicBlock &header, LoopAnalyses &analyses) {
  const Loop *loop = analyses.loops.getLoopFor(&header);
  return analyses.evolution.getSmallConstantTripCount(loop) != 0 ||
         findOptionMDForLoop(loop, kShortness);
}

/// A counter runs ahead of the work that uses it, so no iteration waits for that work through it.
bool isCounter(const PHINode &phi, const Loop &loop) {
  const auto *next = dyn_cast<Instruction>(phi.getIncomingValueForBlock(loop.getLoopLatch()));
  return next && (next->getOpcode() == Instruction::Add || isa<GetElementPtrInst>(next)) &&
         all_of(next->operand_values(),
                [&](const Value *side) { return side == &phi || loop.isLoopInvariant(side); });
}

/// The stores whose values the next iteration loads, and those loads.
SmallPtrSet<const Instruction *, 4> findRecurrences(const LoopBodyCode &body, bool smallObjects) {
  SmallVector<std::pair<const Instruction *, simd::AddressSum>> loads;
  SmallPtrSet<const Instruction *, 4> found;
  if (!body.loop || body.code.size() > kLongestRecurrence)
    return found;
  for (Instruction *access : body.code) {
    if (!isa<LoadInst, StoreInst>(access))
      continue;
    simd::AddressSum address =
        simd::decomposeAddress(getLoadStorePointerOperand(access), smallObjects);
    if (isa<LoadInst>(access)) {
      loads.emplace_back(access, std::move(address));
      continue;
    }
    const std::optional<int64_t> step = simd::stepPerIteration(address, *body.loop, smallObjects);
    for (const auto &[load, source] : loads)
      if (source.hasSameTerms(address) && address.constant - source.constant == step)
        found.insert({load, access});
  }
  return found;
}

} // namespace

void markAsShort(Loop &loop, unsigned factor) {
  addStringMetadataToLoop(&loop, kShortness, factor);
}

double repeatsOf(const BasicBlock &block, LoopAnalyses &analyses) {
  double repeats = 1;
  for (const Loop *loop = analyses.loops.getLoopFor(&block); loop; loop = loop->getParentLoop()) {
    const double assumed = double{kAssumedTrips} / getIntLoopAttribute(loop, kShortness, 1);
    const double most = analyses.evolution.getSmallConstantMaxTripCount(loop);
    repeats *= most == 0 ? assumed : std::min(most, assumed);
  }
  return repeats;
}

std::vector<LoopBodyCode> loopBodiesOf(const simd::ShapeAnalysis &shapes, HotLoops hot) {
  MapVector<const Loop *, std::vector<Instruction *>> code;
  const std::vector<simd::Node> &nodes = shapes.flow().nodes();
  for (unsigned index = 0; index < nodes.size(); ++index) {
    BasicBlock *block = nodes[index].block;
    if (block && simd::isRarelyEntered(*block))
      index = nodes[index].subtreeEnd - 1;
    else if (block)
      append_range(code[shapes.flow().loops().getLoopFor(block)], make_pointer_range(*block));
  }
  std::vector<LoopBodyCode> bodies;
  std::optional<LoopAnalyses> analyses;
  for (auto &[loop, instructions] : code) {
    if (loop && !analyses)
      analyses.emplace(*loop->getHeader()->getParent());
    bodies.push_back(
        {loop, loop ? repeatsOf(*loop->getHeader(), *analyses) : 1, std::move(instructions)});
  }
  if (hot == HotLoops::EveryInnermost && analyses) {
    const double most = std::ranges::max_element(bodies, {}, &LoopBodyCode::repeats)->repeats;
    for (LoopBodyCode &body : bodies)
      if (body.loop && body.loop->isInnermost() && !isCounted(*body.loop->getHeader(), *analyses))
        body.repeats = most;
  }
  return bodies;
}

double Chains::timeFor(double workCycles, double instructions) const {
  const double exposed = std::min(1.0, instructions / kWindowInstructions);
  // Work and chain never overlap perfectly.
  return std::hypot(workCycles, std::max(carried, longest * exposed));
}

Chains chainsOf(const LoopBodyCode &body, bool smallObjects,
                function_ref<double(const Instruction &)> latencyOf) {
  Chains chains;
  // When each value is ready, counted from the body's start and from the loop's phis.
  DenseMap<const Value *, double> ready;
  DenseMap<const Value *, double> carried;
  const auto recurrences = findRecurrences(body, smallObjects);
  for (const Instruction *instruction : body.code) {
    if (body.loop && isa<PHINode>(instruction) &&
        instruction->getParent() == body.loop->getHeader()) {
      if (!isCounter(cast<PHINode>(*instruction), *body.loop))
        carried[instruction] = 0;
      continue;
    }
    const double latency = latencyOf(*instruction);
    double start = 0;
    for (const Value *operand : instruction->operands()) {
      start = std::max(start, ready.lookup(operand));
      if (const auto earlier = carried.find(operand); earlier != carried.end()) {
        const double done = earlier->second + latency;
        carried[instruction] = std::max(carried.lookup(instruction), done);
      }
    }
    if (recurrences.contains(instruction) && isa<LoadInst>(instruction))
      carried[instruction] = latency;
    else if (recurrences.contains(instruction))
      chains.carried = std::max(chains.carried, carried.lookup(instruction));
    ready[instruction] = start + latency;
    chains.longest = std::max(chains.longest, start + latency);
  }
  if (body.loop)
    for (const PHINode &phi : body.loop->getHeader()->phis())
      chains.carried = std::max(
          chains.carried, carried.lookup(phi.getIncomingValueForBlock(body.loop->getLoopLatch())));
  return chains;
}

Walk walkOf(Instruction &access, const Loop *loop, bool smallObjects) {
  if (!loop)
    return Walk::Stays;
  const std::optional<int64_t> step = simd::stepPerIteration(
      simd::decomposeAddress(getLoadStorePointerOperand(&access), smallObjects), *loop,
      smallObjects);
  if (step == 0)
    return Walk::Stays;
  if (step && std::abs(*step) < kLineBytes)
    return Walk::AlongRow;
  return step && std::abs(*step) >= kPageBytes ? Walk::NewPage : Walk::NewLine;
}

bool crowdsOneCacheSet(const simd::Shape &address) {
  return address.hasBase() && address.span() > 0 &&
         all_of(address.offsets, [](int64_t offset) { return offset % kPageBytes == 0; });
}

bool testsData(const Instruction &test, const simd::ShapeAnalysis &shapes) {
  return any_of(test.operands(),
                [&](const Value *side) { return !shapes.shapeOf(side).hasBase(); });
}

bool isFree(const Instruction &instruction) {
  return isa<PHINode>(instruction) || instruction.isTerminator() || simd::isHint(instruction) ||
         isArithmeticFence(instruction);
}

bool usesDivider(const Instruction &instruction) {
  const auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return (instruction.isIntDivRem() && !isa<Constant>(instruction.getOperand(1))) ||
         instruction.getOpcode() == Instruction::FDiv ||
         (intrinsic && intrinsic->getIntrinsicID() == Intrinsic::sqrt);
}

std::optional<simd::Callees::Cycles> cyclesOfCall(const Instruction &instruction,
                                                  const simd::ShapeAnalysis &shapes) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  if (!call || (callee && (callee->isDeclaration() || isMachineOperation(*callee))))
    return std::nullopt;
  const simd::Chunk &chunk = shapes.chunk();
  if (const auto estimate = chunk.callees ? chunk.callees->cyclesOf(*call, shapes) : std::nullopt)
    return estimate;
  return {{kCallCycles, kCallCycles * chunk.lanes}};
}

} // namespace lanewise::cpu
