#include "compiler/cpu/item/local_planes.h"

#include "compiler/cpu/common/loop_bodies.h"
#include "compiler/cpu/item/group_shapes.h"
#include "compiler/simd/analysis/access_groups.h"
#include "compiler/support/tally.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Operator.h>

#include <cmath>
#include <numeric>

using namespace llvm;

namespace lanewise::cpu {
namespace {

const Tally kLocalPlanes("local-planes");

constexpr int64_t kMostRecordBytes = 64;
constexpr double kLeastReuse = 2;

/// A distance in bytes from the start of an array.
struct Offset {
  SmallMapVector<Value *, APInt, 4> factors;
  APInt constant = APInt(64, 0);
};

/// An array in which every access is known to reach one particular member of some element.
struct Records {
  llvm::Argument *array;
  SmallVector<std::pair<Instruction *, Offset>, 0> accesses;
  int64_t memberBytes = 0;
  int64_t recordBytes = 0;
};

bool collectAccesses(Value &pointer, const Offset &offset, Records &records) {
  for (const Use &use : pointer.uses()) {
    auto *user = cast<Instruction>(use.getUser());
    if (auto *step = dyn_cast<GetElementPtrInst>(user)) {
      Offset next = offset;
      if (!step->collectOffset(step->getDataLayout(), 64, next.factors, next.constant) ||
          !collectAccesses(*step, next, records))
        return false;
    } else if (simd::isPlainAccess(*user) && use.getOperandNo() == user->getNumOperands() - 1) {
      records.accesses.emplace_back(user, offset);
    } else {
      return false;
    }
  }
  return true;
}

std::optional<Records> findRecords(llvm::Argument &array) {
  Records records{.array = &array};
  if (!collectAccesses(array, {}, records) || records.accesses.empty())
    return std::nullopt;
  const auto bytesOf = [](const Instruction *access) {
    return static_cast<int64_t>(access->getDataLayout().getTypeStoreSize(getLoadStoreType(access)));
  };
  records.memberBytes = bytesOf(records.accesses.front().first);
  records.recordBytes = static_cast<int64_t>(array.getDereferenceableBytes());
  for (const auto &[access, offset] : records.accesses) {
    if (bytesOf(access) != records.memberBytes || offset.constant.srem(records.memberBytes) != 0)
      return std::nullopt;
    for (const APInt &factor : make_second_range(offset.factors))
      records.recordBytes = std::gcd(records.recordBytes, factor.getSExtValue());
  }
  if (records.recordBytes <= records.memberBytes || records.recordBytes > kMostRecordBytes ||
      records.recordBytes % records.memberBytes != 0)
    return std::nullopt;
  return records;
}

bool planesPay(const Records &records, const simd::ShapeAnalysis &shapes) {
  double gained = 0;
  double lost = 0;
  for (const Instruction *access : make_first_range(records.accesses)) {
    const simd::Shape &address = shapes.shapeOf(getLoadStorePointerOperand(access));
    if (address.isUniform())
      continue;
    const bool isDense =
        address.hasBase() && address.span() < records.recordBytes * shapes.chunk().lanes;
    (isDense && isa<LoadInst>(access) ? gained : lost) +=
        std::pow(kAssumedTrips, shapes.flow().loops().getLoopDepth(access->getParent()));
  }
  return gained > kLeastReuse * lost;
}

void moveToPlanes(const Records &records) {
  const int64_t members = records.recordBytes / records.memberBytes;
  const auto elements =
      static_cast<int64_t>(records.array->getDereferenceableBytes()) / records.recordBytes;
  for (const auto &[access, offset] : records.accesses) {
    IRBuilder<> builder(access);
    Type *member = ArrayType::get(builder.getInt8Ty(), records.memberBytes);
    Value *pointer = records.array;
    for (const auto &[index, factor] : offset.factors)
      pointer = builder.CreateGEP(
          ArrayType::get(member, factor.getZExtValue() / records.recordBytes), pointer, index);
    const int64_t place = offset.constant.getSExtValue() / records.memberBytes;
    const int64_t element = divideFloorSigned(place, members);
    const int64_t plane = place - element * members;
    access->setOperand(access->getNumOperands() - 1,
                       builder.CreateConstGEP1_64(member, pointer, plane * elements + element));
    setLoadStoreAlignment(access,
                          std::min(getLoadStoreAlignment(access), Align(records.memberBytes)));
  }
}

} // namespace

void layOutLocalPlanes(const ItemFunction &item, bool smallObjects) {
  if (item.geometry.lanes == 1)
    return;
  SmallVector<Records, 2> arrays;
  for (const auto [input, parameter] : zip(item.inputs, item.function->args()))
    if (input.kind == Input::Kind::Scratch &&
        parameter.getType()->getPointerAddressSpace() == static_cast<unsigned>(AddressSpace::Local))
      if (std::optional<Records> records = findRecords(parameter))
        arrays.push_back(std::move(*records));
  if (arrays.empty())
    return;

  const simd::ShapeAnalysis shapes(
      *item.function, withTile({.lanes = item.geometry.lanes, .smallObjects = smallObjects}, {},
                               *item.function, item.geometry, false));
  erase_if(arrays, [&](const Records &records) { return !planesPay(records, shapes); });
  kLocalPlanes.add(arrays.size());
  for_each(arrays, moveToPlanes);
}

} // namespace lanewise::cpu
