#include "compiler/simd/memory/transposed_access.h"

#include "compiler/simd/emit/permute.h"
#include "compiler/support/tally.h"

#include <llvm/ADT/SmallVectorExtras.h>

using namespace llvm;

namespace lanewise::simd {
namespace {

const Tally kTransposes("transposes");

/// One access, for one column of parts.
class Column {
public:
  Column(Emitter &emitter, Instruction &access, Value *address, const Shape &shape)
      : builder_(emitter.builder), access_(access), address_(address), shape_(shape),
        lanes_(emitter.chunk.lanes), rows_(emitter.chunk.rows) {}

  SmallVector<Value *> load() {
    SmallVector<Value *> records;
    for (const unsigned lane : seq(lanes_))
      records.push_back(annotate(builder_.CreateAlignedLoad(
          FixedVectorType::get(access_.getType(), rows_), addressOf(lane), Align(1))));
    return to_vector_of<Value *>(splitRecords(builder_, records, to_vector(seq(rows_))).outputs);
  }

  void store(ArrayRef<Value *> rows) {
    for (const auto [lane, record] : enumerate(joinRecords(builder_, rows)))
      annotate(builder_.CreateAlignedStore(record, addressOf(lane), Align(1)));
  }

private:
  Value *addressOf(unsigned lane) {
    return builder_.CreateConstGEP1_64(builder_.getInt8Ty(), address_, shape_.offset(lane));
  }

  Value *annotate(Instruction *widened) {
    widened->copyMetadata(access_, {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias});
    return widened;
  }

  IRBuilder<> &builder_;
  Instruction &access_;
  Value *address_;
  const Shape &shape_;
  unsigned lanes_;
  unsigned rows_;
};

} // namespace

bool isTransposed(const AccessGroup &group, const ShapeAnalysis &shapes) {
  const Chunk &chunk = shapes.chunk();
  const Value *pointer = getLoadStorePointerOperand(group.leader);
  const Shape &whole = shapes.wholeShapeOf(pointer);
  const Shape &part = shapes.shapeOf(pointer);
  const auto bytes = static_cast<int64_t>(
      group.leader->getDataLayout().getTypeStoreSize(getLoadStoreType(group.leader)));
  if (chunk.rows == 1 || chunk.rows > chunk.lanes || group.leader->isVolatile() ||
      !whole.isLinear() || !part.isLinear() || part.span() < 2 * bytes * chunk.lanes)
    return false;
  const unsigned width = chunk.lanes * chunk.columns;
  return all_of(seq(width, width * chunk.rows), [&](unsigned lane) {
    return whole.offset(lane) == whole.offset(lane - width) + bytes;
  });
}

void widenTransposed(Emitter &emitter, const AccessGroup &group) {
  kTransposes.add();
  const Chunk &chunk = emitter.chunk;
  Value *pointer = getLoadStorePointerOperand(group.leader);
  for (const auto &[access, displacement] : group.members) {
    Parts loaded(chunk.parts());
    for (const unsigned first : seq(chunk.columns)) {
      Column column(emitter, *access,
                    emitter.builder.CreateConstGEP1_64(emitter.builder.getInt8Ty(),
                                                       emitter.base(pointer, first), displacement),
                    emitter.shapeOf(pointer));
      const auto partOf = [&](unsigned row) { return row * chunk.columns + first; };
      if (isa<LoadInst>(access)) {
        for (const auto [row, value] : enumerate(column.load()))
          loaded[partOf(row)] = value;
      } else {
        column.store(map_to_vector(seq(chunk.rows), [&](unsigned row) {
          return emitter.vector(access->getOperand(0), partOf(row));
        }));
      }
    }
    if (isa<LoadInst>(access))
      emitter.widened(access).vector = std::move(loaded);
    emitter.remark(*access, Remark::Kind::StridedAccess, emitter.shapeOf(pointer).offset(1));
  }
}

} // namespace lanewise::simd
