#include "compiler/cpu/item/group_shapes.h"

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

simd::Chunk withTile(simd::Chunk chunk, const Tile &tile, const Function &region,
                     const Geometry &geometry, bool rowsAreShifted) {
  chunk.columns = tile.columns;
  chunk.rows = tile.rows;
  chunk.arguments = chunk.wholeArguments = uniformShapes(region);
  const unsigned lanes = chunk.lanes;
  const unsigned width = lanes * tile.columns;
  // An input that grows by `perItem` along a row and by `perRow` from one row to the next.
  const auto describe = [&](FixedInput input, int64_t perItem, std::optional<int64_t> perRow,
                            unsigned partAlignment, unsigned tileAlignment) {
    const auto offsetOf = [&](unsigned lane) {
      return lane % width * perItem + lane / width * perRow.value_or(0);
    };
    KnownBits first = chunk.arguments[input].base;
    first.Zero.setLowBits(Log2_32(partAlignment));
    chunk.arguments[input] = simd::Shape::linear(first, lanes, offsetOf);
    chunk.arguments[input].axes = (perItem ? simd::kColumns : 0) | (perRow != 0 ? simd::kRows : 0);
    first.Zero.setLowBits(Log2_32(tileAlignment));
    chunk.wholeArguments[input] = perRow || tile.rows == 1
                                      ? simd::Shape::linear(first, lanes * chunk.parts(), offsetOf)
                                      : simd::Shape::varying();
  };
  const unsigned slotAlignment =
      geometry.slotsPerRow() || geometry.traversal == Traversal::Flat ? lanes : 1;
  const unsigned rowAlignment = rowsAreShifted ? 1 : geometry.rowAlignment();
  describe(kPositionX, 1, 0, std::min(lanes, rowAlignment), std::min(width, rowAlignment));
  describe(kPositionY, 0, 1, 1, geometry.isWhole(1) ? tile.rows : 1);
  describe(kSlot, 1, geometry.slotsPerRow(), slotAlignment, slotAlignment);
  describe(kChunkSlot, 1, width, lanes, 1U << 31);
  return chunk;
}

} // namespace lanewise::cpu
