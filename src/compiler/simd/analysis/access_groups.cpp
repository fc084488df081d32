#include "compiler/simd/analysis/access_groups.h"

#include "compiler/simd/analysis/addresses.h"

#include <llvm/Analysis/ScopedNoAliasAA.h>

#include <list>

using namespace llvm;

namespace lanewise::simd {
namespace {

constexpr size_t kMostOpenGroups = 16;
constexpr size_t kLargestGroup = 64;
/// How far apart members may be whose lanes have no fixed distance.
constexpr int64_t kRecordBytes = 64;

struct Access {
  Instruction *instruction;
  AddressSum address;
  int64_t bytes;
};

// Only an instance's own accesses can depend on each other; anything else is a race.
bool mayOverlap(const Access &left, const Access &right) {
  if (left.address.hasSameTerms(right.address))
    return left.address.constant < right.address.constant + right.bytes &&
           right.address.constant < left.address.constant + left.bytes;
  const AAMDNodes first = left.instruction->getAAMetadata();
  const AAMDNodes second = right.instruction->getAAMetadata();
  return ScopedNoAliasAAResult::mayAliasInScopes(first.Scope, second.NoAlias) &&
         ScopedNoAliasAAResult::mayAliasInScopes(second.Scope, first.NoAlias);
}

struct OpenGroup {
  std::vector<Access> members;
  /// Stores that a further load would have to move past.
  std::vector<Access> passed;

  bool stores() const { return isa<StoreInst>(members[0].instruction); }
};

class Grouper {
public:
  explicit Grouper(const ShapeAnalysis &shapes) : shapes_(shapes) {}

  std::vector<AccessGroup> run(BasicBlock &block) {
    for (Instruction &instruction : block) {
      if (isPlainAccess(instruction))
        add(instruction);
      if (instruction.isVolatile() || (instruction.mayReadOrWriteMemory() &&
                                       !isPlainAccess(instruction) && !isHint(instruction)))
        closeIf([](const OpenGroup &) { return true; });
    }
    closeIf([](const OpenGroup &) { return true; });
    return std::move(closed_);
  }

private:
  const Shape &addressShape(const Access &access) const {
    return shapes_.shapeOf(getLoadStorePointerOperand(access.instruction));
  }

  void add(Instruction &instruction) {
    const Access access{
        &instruction,
        decomposeAddress(getLoadStorePointerOperand(&instruction), shapes_.chunk().smallObjects),
        static_cast<int64_t>(
            instruction.getDataLayout().getTypeStoreSize(getLoadStoreType(&instruction)))};
    const auto overlaps = [&](const Access &other) { return mayOverlap(access, other); };
    closeIf(
        [&](const OpenGroup &group) { return group.stores() && any_of(group.members, overlaps); });
    if (isa<StoreInst>(instruction))
      for (OpenGroup &group : open_)
        if (!group.stores())
          group.passed.push_back(access);

    for (OpenGroup &group : open_)
      if (fits(access, group) && none_of(group.passed, overlaps)) {
        group.members.push_back(access);
        return;
      }
    if (!interleaves(access)) {
      close({.members = {access}});
      return;
    }
    open_.push_back({.members = {access}});
    if (open_.size() > kMostOpenGroups) {
      close(open_.front());
      open_.pop_front();
    }
  }

  /// Whether the lanes leave gaps for other accesses to fill.
  bool interleaves(const Access &access) const {
    const Shape &shape = addressShape(access);
    return !shape.hasBase() || shape.span() >= access.bytes * shapes_.chunk().lanes;
  }

  bool fits(const Access &access, const OpenGroup &group) const {
    const Access &first = group.members[0];
    if (group.members.size() == kLargestGroup || access.instruction->isVolatile() ||
        access.instruction->getOpcode() != first.instruction->getOpcode() ||
        access.bytes != first.bytes || !access.address.hasSameTerms(first.address))
      return false;
    const Shape &shape = addressShape(first);
    const Shape &own = addressShape(access);
    const int64_t distance = access.address.constant - first.address.constant;
    return own.kind == shape.kind && own.offsets == shape.offsets && own.axes == shape.axes &&
           distance % access.bytes == 0 &&
           std::abs(distance) < (shape.hasBase() ? shape.span() : kRecordBytes);
  }

  void closeIf(function_ref<bool(const OpenGroup &)> shouldClose) {
    open_.remove_if([&](const OpenGroup &group) {
      if (!shouldClose(group))
        return false;
      close(group);
      return true;
    });
  }

  void close(const OpenGroup &group) {
    const Access &leader = group.stores() ? group.members.back() : group.members.front();
    AccessGroup &result = closed_.emplace_back(AccessGroup{.leader = leader.instruction});
    for (const Access &member : group.members)
      result.members.push_back(
          {member.instruction, member.address.constant - leader.address.constant});
  }

  const ShapeAnalysis &shapes_;
  std::list<OpenGroup> open_;
  std::vector<AccessGroup> closed_;
};

} // namespace

AAMDNodes AccessGroup::aliasing() const {
  AAMDNodes common = leader->getAAMetadata();
  for (const GroupedAccess &member : members)
    common = common.merge(member.access->getAAMetadata());
  common.TBAA = common.TBAAStruct = nullptr;
  return common;
}

bool isPlainAccess(const Instruction &instruction) {
  if (!isa<LoadInst, StoreInst>(instruction) || instruction.isAtomic())
    return false;
  const Type *type = getLoadStoreType(&instruction);
  const unsigned bits = type->getScalarSizeInBits();
  return type->isPointerTy() || ((type->isIntegerTy() || type->isFloatingPointTy()) && bits >= 8 &&
                                 bits <= 64 && isPowerOf2_32(bits));
}

std::vector<AccessGroup> groupAccesses(BasicBlock &block, const ShapeAnalysis &shapes) {
  return Grouper(shapes).run(block);
}

} // namespace lanewise::simd
