#include "compiler/cpu/plan/row_walks.h"

#include "compiler/cpu/common/loop_bodies.h"
#include "compiler/simd/analysis/access_groups.h"
#include "compiler/simd/analysis/addresses.h"

using namespace llvm;

namespace lanewise::cpu {
namespace {

constexpr size_t kMostInstructions = 64;
constexpr size_t kMostInstructionsForWholeLines = 1000;

/// By how much the loop should be unrolled for this access.
unsigned iterationsFor(Instruction &access, const Loop &loop, const simd::ShapeAnalysis &shapes) {
  if (!simd::isPlainAccess(access))
    return 1;
  Value *pointer = getLoadStorePointerOperand(&access);
  const simd::Chunk &chunk = shapes.chunk();
  const simd::Shape &shape = shapes.shapeOf(pointer);
  const int64_t step =
      std::abs(simd::stepPerIteration(simd::decomposeAddress(pointer, chunk.smallObjects), loop,
                                      chunk.smallObjects)
                   .value_or(0));
  const auto bytes =
      static_cast<int64_t>(access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)));
  if (step == 0 || step >= kLineBytes ||
      (shape.hasBase() && shape.span() < 4 * bytes * chunk.lanes))
    return 1;
  const size_t size = loop.getHeader()->size();
  const unsigned forVectors = step <= 4 * bytes && size <= kMostInstructions ? chunk.lanes : 1;
  const unsigned forLines = std::bit_floor<unsigned>(kLineBytes / step);
  return crowdsOneCacheSet(shape) && size * forLines <= kMostInstructionsForWholeLines
             ? std::max(forVectors, forLines)
             : forVectors;
}

} // namespace

SmallVector<Unrolling> findTransposableLoops(const simd::ShapeAnalysis &shapes) {
  SmallVector<Unrolling> found;
  for (const Loop *loop : shapes.flow().loops().getLoopsInPreorder()) {
    if (loop->getNumBlocks() != 1 || shapes.flow().endOf(*loop).isDivergent)
      continue;
    unsigned count = 1;
    for (Instruction &access : *loop->getHeader())
      count = std::max(count, iterationsFor(access, *loop, shapes));
    if (count > 1)
      found.push_back({loop->getHeader(), count});
  }
  return found;
}

} // namespace lanewise::cpu
