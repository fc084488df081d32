// What the estimates for vector code and for scalar code share: a region as bodies of code, each of
// which repeats, and the chains of dependent instructions in them.
#pragma once

#include "compiler/simd/analysis/shape_analysis.h"
#include "compiler/support/loop_analyses.h"

namespace lanewise::cpu {

inline constexpr int64_t kLineBytes = 64;
inline constexpr unsigned kAssumedTrips = 24;
/// For a call that stays out of line: its own cost, and all of one whose callee is not estimated.
inline constexpr double kCallCycles = 25;

/// Tells the estimates that a loop has this many times fewer iterations than they would assume.
void markAsShort(llvm::Loop &loop, unsigned factor);

/// How often a block runs for one work-item. A long loop counts as no longer than an unknown one,
/// which keeps the estimates of all loops comparable.
double repeatsOf(const llvm::BasicBlock &block, LoopAnalyses &analyses);

/// The code of one loop without its inner loops, or the code outside all loops. Rare paths are
/// left out.
struct LoopBodyCode {
  /// Null outside all loops.
  const llvm::Loop *loop = nullptr;
  /// For one work-item.
  double repeats = 1;
  std::vector<llvm::Instruction *> code;
};

/// Trip counts are seldom known, so there are two guesses at where the time goes.
enum class HotLoops : uint8_t { Deepest, EveryInnermost };

std::vector<LoopBodyCode> loopBodiesOf(const simd::ShapeAnalysis &shapes, HotLoops hot);

/// In cycles.
struct Chains {
  double longest = 0;
  /// From one iteration to the next.
  double carried = 0;

  /// How long an iteration of this much work takes, if it has so many instructions.
  double timeFor(double workCycles, double instructions) const;
};

Chains chainsOf(const LoopBodyCode &body, bool smallObjects,
                llvm::function_ref<double(const llvm::Instruction &)> latencyOf);

/// How a work-item's access moves from one iteration of its loop to the next.
enum class Walk : uint8_t { Stays, AlongRow, NewLine, NewPage };

Walk walkOf(llvm::Instruction &access, const llvm::Loop *loop, bool smallObjects);

/// Whether the lanes of an address are whole pages apart, and so compete for one set of the cache.
bool crowdsOneCacheSet(const simd::Shape &address);

/// Whether a condition depends on data that differs between work-items, and not only on their ids.
bool testsData(const llvm::Instruction &test, const simd::ShapeAnalysis &shapes);

/// Whether an instruction leaves nothing to execute.
bool isFree(const llvm::Instruction &instruction);

/// Division and square roots, which have a slow unit of their own.
bool usesDivider(const llvm::Instruction &instruction);

/// Nothing unless this is a call that stays out of line.
std::optional<simd::Callees::Cycles> cyclesOfCall(const llvm::Instruction &instruction,
                                                  const simd::ShapeAnalysis &shapes);

} // namespace lanewise::cpu
