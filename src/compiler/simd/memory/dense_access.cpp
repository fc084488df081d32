#include "compiler/simd/memory/dense_access.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace lanewise::simd {

Value *castElements(IRBuilderBase &builder, Value *vector, Type *type) {
  if (vector->getType() != type &&
      (type->isPtrOrPtrVectorTy() || vector->getType()->isPtrOrPtrVectorTy()))
    vector = builder.CreateBitOrPointerCast(vector, type->getWithNewType(builder.getInt64Ty()));
  return builder.CreateBitOrPointerCast(vector, type);
}

DenseAccess::DenseAccess(const AccessGroup &group, unsigned lanes)
    : group_(&group), element_(getLoadStoreType(group.leader)), lanes_(static_cast<int>(lanes)) {}

DenseAccess DenseAccess::of(Emitter &emitter, const AccessGroup &group, bool isFull) {
  DenseAccess dense = *plan(emitter.shapes, group, isFull);
  dense.emitter_ = &emitter;
  return dense;
}

std::optional<DenseAccess> DenseAccess::plan(const ShapeAnalysis &shapes, const AccessGroup &group,
                                             bool isFull) {
  const Shape &shape = shapes.shapeOf(getLoadStorePointerOperand(group.leader));
  if (!shape.hasBase())
    return std::nullopt;
  DenseAccess dense(group, shapes.chunk().lanes);
  const auto bytes =
      static_cast<int64_t>(group.leader->getDataLayout().getTypeStoreSize(dense.element_));
  for (const GroupedAccess &member : group.members)
    for (int lane = 0; lane < dense.lanes_; ++lane) {
      const int64_t offset = member.displacement + shape.offset(lane);
      if (offset % bytes != 0)
        return std::nullopt;
      dense.owners_[offset / bytes] = static_cast<int>(dense.positions_.size());
      dense.positions_.push_back(offset / bytes);
    }
  // An element that several lanes share has no one lane to take its mask from.
  if (!isFull && dense.owners_.size() != dense.positions_.size())
    return std::nullopt;

  dense.placeWindows(isFull && isa<LoadInst>(group.leader));
  if (dense.windows_.size() > group.members.size() * std::max(dense.lanes_ / 2, 2))
    return std::nullopt;
  dense.isInterleaved_ = isFull && dense.windowCount() > 1 &&
                         dense.windowCount() <= shapes.chunk().abilities.mostInterleaved &&
                         dense.coversRecords();
  return dense;
}

bool DenseAccess::coversRecords() const {
  const int64_t fields = std::ssize(windows_);
  return owners_.rbegin()->first - owners_.begin()->first + 1 == fields * lanes_ &&
         (isa<LoadInst>(group_->leader) ||
          (owners_.size() == positions_.size() && std::ssize(owners_) == fields * lanes_)) &&
         all_of(seq<int>(std::ssize(positions_)), [&](int index) {
           return positions_[index] == positions_[index - index % lanes_] + index % lanes_ * fields;
         });
}

// These two are the forms from which LLVM makes such instructions.

SmallVector<Value *> DenseAccess::loadRecords(Value *address) const {
  IRBuilder<> &builder = emitter_->builder;
  Value *records =
      annotate(builder.CreateAlignedLoad(FixedVectorType::get(element_, lanes_ * windowCount()),
                                         windowAddress(windows_[0], address), Align(1)));
  SmallVector<Value *> values;
  for (const auto [index, member] : enumerate(group_->members))
    values.push_back(
        castElements(builder,
                     builder.CreateShuffleVector(
                         records, createStrideMask(positions_[index * lanes_] - windows_[0],
                                                   windowCount(), lanes_)),
                     emitter_->widenType(member.access->getType())));
  return values;
}

void DenseAccess::storeRecords(ArrayRef<Value *> fields, Value *address) const {
  IRBuilder<> &builder = emitter_->builder;
  SmallVector<Value *> ordered;
  for (const int64_t field : seq<int64_t>(std::ssize(windows_)))
    ordered.push_back(fields[owners_.at(windows_[0] + field) / lanes_]);
  Value *records = builder.CreateShuffleVector(concatenateVectors(builder, ordered),
                                               createInterleaveMask(lanes_, windowCount()));
  annotate(builder.CreateAlignedStore(records, windowAddress(windows_[0], address), Align(1)));
}

void DenseAccess::placeWindows(bool mayReadGaps) {
  const int64_t first = owners_.begin()->first;
  const int64_t last = owners_.rbegin()->first;
  for (auto next = owners_.begin(); next != owners_.end();
       next = owners_.lower_bound(windows_.back() + lanes_))
    windows_.push_back(next->first);
  // Whatever lies between two lanes is in the same object, so such a window needs no mask.
  if (mayReadGaps)
    windows_.back() = std::max(first, std::min(windows_.back(), last - lanes_ + 1));
}

Selection DenseAccess::ownersIn(int64_t window) const {
  Selection owners(lanes_, -1);
  for (auto owner = owners_.lower_bound(window); owner != owners_.lower_bound(window + lanes_);
       ++owner)
    owners[owner->first - window] = owner->second;
  return owners;
}

Value *DenseAccess::windowMask(int64_t window, Value *mask) const {
  if (emitter_->isFull(mask) && isa<LoadInst>(group_->leader) &&
      window + lanes_ - 1 <= owners_.rbegin()->first)
    return mask;
  Selection lanes = ownersIn(window);
  for (int &lane : lanes)
    lane = lane < 0 ? lanes_ : lane % lanes_;
  if (ShuffleVectorInst::isIdentityMask(lanes, lanes_))
    return mask;
  return emitter_->builder.CreateShuffleVector(mask, Constant::getNullValue(mask->getType()),
                                               lanes);
}

Value *DenseAccess::windowAddress(int64_t window, Value *address) const {
  return window == 0 ? address : emitter_->builder.CreateConstGEP1_64(element_, address, window);
}

Value *DenseAccess::annotate(Instruction *access) const {
  for (const GroupedAccess &member : group_->members)
    if (MDNode *hint = member.access->getMetadata(kAccessHint))
      access->setMetadata(kAccessHint, hint);
  access->setAAMetadata(group_->aliasing());
  return access;
}

Value *DenseAccess::loadWindow(int64_t window, Value *address, Value *mask) const {
  IRBuilder<> &builder = emitter_->builder;
  Value *start = windowAddress(window, address);
  // Where lanes share a few elements, a short load needs no mask and can be a broadcast.
  const int64_t length = owners_.rbegin()->first - window + 1;
  if (emitter_->isFull(mask) && length < lanes_ && isPowerOf2_64(length))
    return builder.CreateShuffleVector(
        annotate(
            builder.CreateAlignedLoad(FixedVectorType::get(element_, length), start, Align(1))),
        createSequentialMask(0, length, lanes_ - length));

  Type *type = emitter_->widenType(element_);
  Value *wanted = windowMask(window, mask);
  if (emitter_->isFull(wanted))
    return annotate(builder.CreateAlignedLoad(type, start, Align(1)));
  // Without the freeze, LLVM 22 folds a later select on the same mask into the load, and moves
  // the load there even past a store (llvm/llvm-project#215453).
  return builder.CreateFreeze(annotate(builder.CreateMaskedLoad(type, start, Align(1), wanted)));
}

SmallVector<Value *> DenseAccess::load(Value *address, Value *mask) const {
  if (isInterleaved_)
    return loadRecords(address);
  IRBuilder<> &builder = emitter_->builder;
  SmallVector<Value *> windows;
  for (const int64_t window : windows_)
    windows.push_back(loadWindow(window, address, mask));

  SmallVector<Selection> selections(group_->members.size());
  for (const auto [index, position] : enumerate(positions_)) {
    const auto window = upper_bound(windows_, position - lanes_);
    selections[index / lanes_].push_back(
        static_cast<int>((window - windows_.begin()) * lanes_ + position - *window));
  }
  SmallVector<Value *> values = permute(builder, windows, selections);
  emitter_->permutations.loads.emplace_back(windows, selections, values);
  for (auto [value, member] : zip(values, group_->members))
    value = castElements(builder, value, emitter_->widenType(member.access->getType()));
  return values;
}

void DenseAccess::store(ArrayRef<Value *> values, Value *address, Value *mask) const {
  IRBuilder<> &builder = emitter_->builder;
  SmallVector<Value *> inputs;
  for (Value *value : values)
    inputs.push_back(castElements(builder, value, emitter_->widenType(element_)));
  if (isInterleaved_)
    return storeRecords(inputs, address);
  SmallVector<Selection> selections;
  for (const int64_t window : windows_)
    selections.push_back(ownersIn(window));

  SmallVector<Value *> stores;
  for (const auto [window, contents] : zip(windows_, permute(builder, inputs, selections))) {
    Value *start = windowAddress(window, address);
    Value *wanted = windowMask(window, mask);
    stores.push_back(emitter_->isFull(wanted)
                         ? annotate(builder.CreateAlignedStore(contents, start, Align(1)))
                         : annotate(builder.CreateMaskedStore(contents, start, Align(1), wanted)));
  }
  emitter_->permutations.stores.emplace_back(inputs, selections, stores);
}

} // namespace lanewise::simd
