#include "compiler/cpu/row_walks.h"

#include "compiler/simd/access_groups.h"
#include "compiler/simd/addresses.h"

using namespace llvm;

namespace lanewise::cpu {
namespace {

constexpr size_t kMostInstructions = 64;

bool walksOwnRow(Instruction &access, const Loop &loop, const simd::ShapeAnalysis &shapes) {
  if (!simd::isPlainAccess(access))
    return false;
  Value *pointer = getLoadStorePointerOperand(&access);
  const auto bytes =
      static_cast<int64_t>(access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)));
  const simd::Shape &shape = shapes.shapeOf(pointer);
  const std::optional<int64_t> step =
      simd::stepPerIteration(simd::decomposeAddress(pointer, shapes.chunk().smallObjects), loop,
                             shapes.chunk().smallObjects);
  return step && *step != 0 && std::abs(*step) <= 4 * bytes &&
         (!shape.hasBase() || shape.span() >= 4 * bytes * shapes.chunk().lanes);
}

} // namespace

SmallVector<BasicBlock *> findTransposableLoops(const simd::ShapeAnalysis &shapes) {
  SmallVector<BasicBlock *> bodies;
  for (const Loop *loop : shapes.flow().loops().getLoopsInPreorder()) {
    BasicBlock *body = loop->getHeader();
    if (loop->getNumBlocks() == 1 && body->size() <= kMostInstructions &&
        !shapes.flow().endOf(*loop).isDivergent &&
        any_of(*body, [&](Instruction &access) { return walksOwnRow(access, *loop, shapes); }))
      bodies.push_back(body);
  }
  return bodies;
}

} // namespace lanewise::cpu
