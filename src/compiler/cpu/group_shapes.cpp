#include "compiler/cpu/group_shapes.h"

#include <llvm/IR/ConstantRange.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

std::vector<simd::Shape> uniformShapes(const Function &function) {
  std::vector<simd::Shape> shapes;
  for (const llvm::Argument &parameter : function.args()) {
    const std::optional<ConstantRange> range = parameter.getRange();
    shapes.push_back(simd::Shape::uniform(range ? range->toKnownBits()
                                                : KnownBits(simd::baseBits(parameter.getType()))));
  }
  return shapes;
}

} // namespace

simd::ShapeAnalysis analyseGroup(const ItemFunction &item) {
  simd::Chunk group{.arguments = uniformShapes(*item.function)};
  for (unsigned input = kPositionX; input <= kChunkSlot; ++input)
    group.arguments[input] = simd::Shape::varying();
  return {*item.function, std::move(group)};
}

std::vector<simd::Shape> inputShapes(const Function &region, const Geometry &geometry) {
  std::vector<simd::Shape> shapes = uniformShapes(region);
  const bool slotsAreAligned = geometry.slotsPerRow() || geometry.traversal == Traversal::Flat;
  for (const unsigned input : {kPositionX, kSlot, kChunkSlot}) {
    KnownBits first = shapes[input].base;
    if (input != kSlot || slotsAreAligned)
      first.Zero.setLowBits(Log2_32(geometry.lanes));
    shapes[input] = simd::Shape::linear(first, geometry.lanes, [](unsigned lane) { return lane; });
    shapes[input].axes = input == kPositionX ? simd::kColumns : simd::kColumns | simd::kRows;
  }
  shapes[kPositionY].axes = simd::kRows;
  return shapes;
}

} // namespace lanewise::cpu
