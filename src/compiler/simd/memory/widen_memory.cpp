#include "compiler/simd/memory/widen_memory.h"

#include "compiler/simd/emit/indexed_address.h"
#include "compiler/simd/emit/lane_by_lane.h"
#include "compiler/simd/memory/access_plan.h"
#include "compiler/simd/memory/dense_access.h"
#include "compiler/simd/memory/nearby_gather.h"
#include "compiler/simd/memory/record_access.h"
#include "compiler/simd/memory/table_lookup.h"
#include "compiler/simd/memory/transposed_access.h"
#include "compiler/support/tally.h"

#include <llvm/ADT/SmallVectorExtras.h>

using namespace llvm;

namespace lanewise::simd {
namespace {

const Tally kStridedAccesses("strided-accesses");
const Tally kGuardedAccesses("guarded-accesses");
const Tally kClippedAccesses("clipped-accesses");
const Tally kRecordAccesses("record-accesses");
const Tally kGathersAndScatters("gathers-and-scatters");

using Values = SmallVector<Value *>;

/// Widens a group for one part. Loads return a value for each member, and stores nothing.
class PartAccess {
public:
  PartAccess(Emitter &emitter, const AccessGroup &group, unsigned part, PartAxes axes)
      : emitter_(emitter), builder_(emitter.builder), group_(group), leader_(*group.leader),
        pointer_(getLoadStorePointerOperand(group.leader)), shape_(emitter.shapeOf(pointer_)),
        part_(part), axes_(axes), mask_(emitter.maskOf(part, axes)) {}

  Values widen() {
    const auto scattered = [&] { return gatherOrScatter(); };
    const bool isFull = emitter_.isFull(mask_);
    switch (
        planAccess(group_, emitter_.shapes, isFull ? Fullness::WholePart : Fullness::Masked).kind) {
    case AccessKind::Uniform:
      remark(Remark::Kind::UniformAccess);
      return emitter_.choose(
          emitter_.guard(pointer_, part_), [&] { return accessOnce(); }, scattered);
    case AccessKind::Dense: {
      const auto bytes = leader_.getDataLayout().getTypeStoreSize(getLoadStoreType(&leader_));
      const bool isContiguous =
          shape_.span() == static_cast<int64_t>(bytes) * (emitter_.chunk.lanes - 1);
      kStridedAccesses.add(!isContiguous);
      kGuardedAccesses.add(shape_.guarded);
      remark(isContiguous ? Remark::Kind::VectorAccess : Remark::Kind::StridedAccess);
      const DenseAccess dense = DenseAccess::of(emitter_, group_, isFull);
      const LinearAddress address = linearAddress();
      return emitter_.choose(
          address.holds, [&] { return accessDensely(dense, address.base); }, scattered);
    }
    case AccessKind::Table:
      if (Value *found = lookUpInRegisters(emitter_, cast<LoadInst>(leader_), part_)) {
        emitter_.remark(leader_, Remark::Kind::TableLookup);
        return {found};
      }
      break;
    case AccessKind::Nearby: {
      emitter_.remark(leader_, Remark::Kind::NearbyAccess);
      const NearbyGather nearby(emitter_, cast<LoadInst>(leader_), part_);
      return emitter_.choose(
          nearby.applies(mask_), [&] { return Values{nearby.load()}; }, scattered);
    }
    case AccessKind::Records:
      for (const GroupedAccess &member : group_.members)
        emitter_.remark(*member.access, Remark::Kind::RecordAccess);
      return scattered();
    case AccessKind::Transposed:
    case AccessKind::Gather:
      break;
    }
    for (const GroupedAccess &member : group_.members)
      emitter_.remark(*member.access, Remark::Kind::Gather);
    return scattered();
  }

private:
  bool stores() const { return isa<StoreInst>(leader_); }

  void remark(Remark::Kind kind) {
    for (const GroupedAccess &member : group_.members)
      emitter_.remark(*member.access, shape_.guarded ? Remark::Kind::GuardedAccess : kind,
                      shape_.offset(1));
  }

  Value *storedBy(const GroupedAccess &member) {
    return emitter_.vector(member.access->getOperand(0), part_);
  }

  Value *lastLaneOf(Value *value) {
    if (emitter_.shapeOf(value).isUniform())
      return emitter_.base(value, part_);
    Value *bits = builder_.CreateZExt(emitter_.bitsOf(mask_), builder_.getInt64Ty());
    Value *above = builder_.CreateBinaryIntrinsic(Intrinsic::ctlz, builder_.CreateOr(bits, 1),
                                                  builder_.getTrue());
    return builder_.CreateExtractElement(emitter_.vector(value, part_),
                                         builder_.CreateXor(above, 63));
  }

  Values accessOnce() {
    Value *address = emitter_.base(pointer_, part_);
    // Some lane of the chunk is on, but a part may have none; it then uses a harmless address.
    if ((axes_ != 0 || shape_.guarded) && !emitter_.isFull(mask_)) {
      AllocaInst *spare = emitter_.newVariable(builder_.getInt64Ty());
      spare->setAlignment(std::max(spare->getAlign(), getLoadStoreAlignment(&leader_)));
      address = builder_.CreateSelect(emitter_.any(mask_), address,
                                      builder_.CreateAddrSpaceCast(spare, address->getType()));
    }
    Instruction *copy = leader_.clone();
    copy->dropPoisonGeneratingMetadata();
    copy->setMetadata(LLVMContext::MD_noundef, nullptr);
    copy->setOperand(copy->getNumOperands() - 1, address);
    if (stores())
      copy->setOperand(0, lastLaneOf(leader_.getOperand(0)));
    builder_.Insert(copy, leader_.getName());
    if (stores())
      return {};
    return {emitter_.shapeOf(&leader_).isUniform() ? copy : emitter_.splat(copy)};
  }

  struct LinearAddress {
    Value *base;
    /// Whether the lanes that are on have their offsets from that base.
    Value *holds;
  };

  LinearAddress linearAddress() {
    Value *base = emitter_.base(pointer_, part_);
    if (!shape_.isClipped || emitter_.isFull(mask_) || !isIndexable(emitter_.shapes, pointer_))
      return {base, emitter_.guard(pointer_, part_)};
    kClippedAccesses.add();
    const IndexedAddress actual = *indexedAddress(emitter_, pointer_, part_);
    Value *first = builder_.CreateFreeze(builder_.CreateTrunc(
        builder_.CreatePtrDiff(builder_.getInt8Ty(), base, actual.base), builder_.getInt32Ty()));
    Value *offsets =
        ConstantVector::get(map_to_vector(shape_.offsets, [&](int64_t offset) -> Constant * {
          return ConstantInt::getSigned(first->getType(), offset);
        }));
    Value *strays = builder_.CreateICmpNE(
        builder_.CreateMul(actual.indices, ConstantInt::get(offsets->getType(), actual.scale)),
        builder_.CreateAdd(emitter_.splat(first), offsets));
    return {builder_.CreateGEP(builder_.getInt8Ty(), actual.base, first),
            builder_.CreateNot(emitter_.any(builder_.CreateLogicalAnd(mask_, strays)))};
  }

  Values accessDensely(const DenseAccess &dense, Value *address) {
    if (!stores())
      return dense.load(address, mask_);
    Values values;
    for (const GroupedAccess &member : group_.members)
      values.push_back(storedBy(member));
    dense.store(values, address, mask_);
    return {};
  }

  bool hasInstruction() const {
    return (stores() ? emitter_.chunk.abilities.hasScatter : emitter_.chunk.abilities.hasGather) &&
           leader_.getDataLayout().getTypeStoreSize(getLoadStoreType(&leader_)) >= 4;
  }

  Values emulate() {
    Values results;
    for (const GroupedAccess &member : group_.members) {
      if (stores())
        runLaneByLane(emitter_, *member.access, part_);
      else
        results.append(gatherRecords(emitter_, {&leader_, {member}}, part_, mask_));
    }
    return results;
  }

  Values gatherOrScatter() {
    if (isRecordAccess(group_, emitter_.chunk.lanes)) {
      kRecordAccesses.add();
      if (!stores())
        return gatherRecords(emitter_, group_, part_, mask_);
      scatterRecords(emitter_, group_, part_, mask_);
      return {};
    }
    if (!emitter_.isFull(mask_) && !hasInstruction())
      return emulate();
    kGathersAndScatters.add();
    const std::optional<IndexedAddress> indexed = indexedAddress(emitter_, pointer_, part_);
    Values results;
    for (const GroupedAccess &member : group_.members) {
      const auto displace = [&](Value *address) {
        return builder_.CreateConstGEP1_64(builder_.getInt8Ty(), address, member.displacement);
      };
      Value *addresses =
          indexed ? IndexedAddress{displace(indexed->base), indexed->indices, indexed->scale}.at(
                        builder_, indexed->indices)
                  : displace(emitter_.vector(pointer_, part_));
      const Align alignment = getLoadStoreAlignment(member.access);
      CallInst *access =
          stores() ? builder_.CreateMaskedScatter(storedBy(member), addresses, alignment, mask_)
                   : builder_.CreateMaskedGather(emitter_.widenType(member.access->getType()),
                                                 addresses, alignment, mask_);
      access->setAAMetadata(member.access->getAAMetadata());
      if (!stores())
        results.push_back(access);
    }
    return results;
  }

  Emitter &emitter_;
  IRBuilder<> &builder_;
  const AccessGroup &group_;
  Instruction &leader_;
  Value *pointer_;
  const Shape &shape_;
  unsigned part_;
  PartAxes axes_;
  Value *mask_;
};

} // namespace

void widenAccesses(Emitter &emitter, const AccessGroup &group) {
  if (emitter.chunk.rows > 1 &&
      all_of(emitter.mask, [&](const Value *lanes) { return emitter.isFull(lanes); }) &&
      planAccess(group, emitter.shapes, Fullness::WholeChunk).kind == AccessKind::Transposed) {
    widenTransposed(emitter, group);
    return;
  }
  PartAxes axes = 0;
  for (const GroupedAccess &member : group.members)
    axes |= emitter.shapeOf(member.access).axes;

  std::vector<Values> results(emitter.chunk.parts());
  emitter.forEachPart(axes, [&](unsigned part) {
    results[part] = PartAccess(emitter, group, part, axes).widen();
    return nullptr;
  });
  if (isa<StoreInst>(group.leader))
    return;
  for (const auto [index, member] : enumerate(group.members)) {
    Widened &widened = emitter.widened(member.access);
    (emitter.shapeOf(member.access).isUniform() ? widened.base : widened.vector) =
        emitter.forEachPart(axes, [&](unsigned part) { return results[part][index]; });
  }
}

} // namespace lanewise::simd
