#include "compiler/cpu/item/local_planes.h"

#include "compiler/cpu/common/loop_bodies.h"
#include "compiler/cpu/item/group_shapes.h"
#include "compiler/cpu/item/local_indices.h"
#include "compiler/support/loop_analyses.h"
#include "compiler/support/tally.h"

#include <llvm/ADT/SetVector.h>

#include <numeric>

using namespace llvm;

namespace lanewise::cpu {
namespace {

const Tally kLocalPlanes("local-planes");
const Tally kSkewedPlanes("skewed-planes");

constexpr int64_t kMostRecordBytes = 64;
constexpr int64_t kLongestStride = 4096;
constexpr size_t kMostStrides = 4;
/// What planes gain must be this many times what they lose.
constexpr double kLeastReuseOfRecords = 2;
constexpr double kLeastReuse = 1.5;
/// In gathers: what a gather loses by dividing its indices, and a scalar access by dividing its
/// own.
constexpr double kVectorDivision = 0.25;
constexpr double kScalarDivision = 0.05;

struct Layout {
  LocalArray array;
  int64_t extent;
  /// In members. If negative, the planes run backwards.
  int64_t stride;
  /// One for each access.
  std::vector<SplitIndex> indices;
};

class Planner {
public:
  Planner(const ItemFunction &item, bool smallObjects)
      : analyses_(*item.function),
        shapes_(*item.function,
                withTile({.lanes = item.geometry.lanes, .smallObjects = smallObjects}, {},
                         *item.function, item.geometry, false)) {}

  std::optional<Layout> plan(LocalArray array) {
    const int64_t record = recordLengthOf(array);
    if (record != 0 && !paysForRecords(array, record))
      return std::nullopt;
    const int64_t stride = record != 0 ? record : bestLaneStride(array);
    const std::optional<int64_t> extent =
        stride != 0 ? extentOf(array, analyses_.evolution) : std::nullopt;
    if (!extent)
      return std::nullopt;
    std::vector<SplitIndex> indices;
    for (const LocalAccess &access : array.accesses)
      indices.push_back(split(access, stride));
    return Layout{std::move(array), *extent, stride, std::move(indices)};
  }

private:
  const simd::Shape &addressOf(const LocalAccess &access) const {
    return shapes_.shapeOf(getLoadStorePointerOperand(access.instruction));
  }

  bool isUniform(const Value *value) const { return shapes_.shapeOf(value).isUniform(); }

  SplitIndex split(const LocalAccess &access, int64_t stride) {
    return splitIndex(access.index, std::abs(stride), analyses_.evolution,
                      [&](const Value *value) { return isUniform(value); });
  }

  double repeatsOf(const LocalAccess &access) {
    return cpu::repeatsOf(*access.instruction->getParent(), analyses_);
  }

  /// Zero unless every access is known to reach one particular member of some short record.
  static int64_t recordLengthOf(const LocalArray &array) {
    auto length = static_cast<int64_t>(array.start->getDereferenceableBytes()) / array.memberBytes;
    for (const LocalAccess &access : array.accesses)
      for (const int64_t factor : make_second_range(access.index.terms))
        length = std::gcd(length, factor);
    return length > 1 && length <= kMostRecordBytes / array.memberBytes ? length : 0;
  }

  /// Records that lie far apart are accessed whole, which planes would make a gather for each
  /// member.
  bool paysForRecords(const LocalArray &array, int64_t length) {
    double gained = 0;
    double lost = 0;
    for (const LocalAccess &access : array.accesses) {
      const simd::Shape &address = addressOf(access);
      const bool isDense =
          address.hasBase() && address.span() < length * array.memberBytes * shapes_.chunk().lanes;
      if (!address.isUniform())
        (isDense && isa<LoadInst>(access.instruction) ? gained : lost) += repeatsOf(access);
    }
    return gained > kLeastReuseOfRecords * lost;
  }

  /// Zero if none pays.
  int64_t bestLaneStride(const LocalArray &array) {
    SmallSetVector<int64_t, kMostStrides> strides;
    for (const LocalAccess &access : array.accesses) {
      const simd::Shape &address = addressOf(access);
      const int64_t stride = address.hasBase() ? address.offset(1) / array.memberBytes : 0;
      if (std::abs(stride) > 1 && std::abs(stride) <= kLongestStride &&
          strides.size() < kMostStrides)
        strides.insert(stride);
    }
    std::pair<double, int64_t> best{0, 0};
    for (const int64_t stride : strides)
      if (const double gain = netGainOf(array, stride); gain > best.first)
        best = {gain, stride};
    return best.second;
  }

  double netGainOf(const LocalArray &array, int64_t stride) {
    double net = 0;
    for (const LocalAccess &access : array.accesses) {
      const double gain = gainOf(access, stride, array.memberBytes) * repeatsOf(access);
      net += gain > 0 ? gain : kLeastReuse * gain;
    }
    return net;
  }

  /// In gathers. Whole vectors and shuffles cost by the span that they cover, up to about one.
  double gainOf(const LocalAccess &access, int64_t stride, int64_t memberBytes) {
    const simd::Shape &address = addressOf(access);
    if (address.isUniform())
      return -kScalarDivision;
    const double lanes = shapes_.chunk().lanes;
    const auto costAt = [&](int64_t bytesPerStep) {
      const double steps = static_cast<double>(address.span()) / static_cast<double>(bytesPerStep);
      return address.isLinear() ? std::min(steps / lanes / lanes, 1.0) : 1;
    };
    const bool staysInOnePlane = all_of(split(access, stride).rest.terms,
                                        [&](const auto &term) { return isUniform(term.first); });
    return costAt(memberBytes) - (staysInOnePlane
                                      ? costAt(memberBytes * std::abs(stride)) + kScalarDivision
                                      : 1 + kVectorDivision);
  }

  LoopAnalyses analyses_;
  simd::ShapeAnalysis shapes_;
};

/// The host's memory for an argument goes unused, since planes may need a little more.
void makeRoom(ItemFunction &item, llvm::Argument &start, uint64_t bytes) {
  if (bytes <= start.getDereferenceableBytes())
    return;
  item.inputs[start.getArgNo()] = {
      Input::Kind::Scratch,
      item.scratch.reserve(bytes, start.getParamAlign().valueOrOne().value())};
  item.function->addDereferenceableParamAttr(start.getArgNo(), bytes);
}

void moveToPlanes(ItemFunction &item, const Layout &layout) {
  const int64_t memberBytes = layout.array.memberBytes;
  const int64_t planes = std::abs(layout.stride);
  const int64_t length = divideCeilSigned(layout.extent, planes);
  const bool isBackwards = layout.stride < 0;
  kLocalPlanes.add();
  kSkewedPlanes.add(isBackwards);
  makeRoom(item, *layout.array.start, planes * length * memberBytes);
  for (const auto &[local, index] : zip(layout.array.accesses, layout.indices)) {
    Instruction *access = local.instruction;
    IRBuilder<> builder(access);
    Value *pointer = layout.array.start;
    const auto advance = [&](Value *count, int64_t members) {
      count = builder.CreateSExtOrTrunc(count, builder.getInt64Ty());
      pointer =
          builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), std::abs(members) * memberBytes),
                            pointer, members < 0 ? builder.CreateNeg(count) : count);
    };
    const int64_t direction = isBackwards ? -1 : 1;
    for (const auto [count, factor] : index.strides.terms)
      advance(count, direction * factor);
    const auto [quotient, remainder] = emitDivision(builder, index.rest, planes);
    Value *place =
        isBackwards ? builder.CreateNSWSub(builder.getInt32(length - 1), quotient) : quotient;
    advance(builder.CreateNSWAdd(builder.CreateNSWMul(remainder, builder.getInt32(length)), place),
            1);
    access->setOperand(access->getNumOperands() - 1, pointer);
    setLoadStoreAlignment(access, commonAlignment(getLoadStoreAlignment(access), memberBytes));
  }
}

} // namespace

void layOutLocalPlanes(ItemFunction &item, bool smallObjects) {
  if (item.geometry.lanes == 1)
    return;
  std::optional<Planner> planner;
  SmallVector<Layout, 0> layouts;
  for (llvm::Argument &parameter : item.function->args()) {
    const Type *type = parameter.getType();
    if (!type->isPointerTy() ||
        type->getPointerAddressSpace() != static_cast<unsigned>(AddressSpace::Local))
      continue;
    std::optional<LocalArray> array = findLocalArray(parameter);
    if (!array)
      continue;
    if (!planner)
      planner.emplace(item, smallObjects);
    if (std::optional<Layout> layout = planner->plan(std::move(*array)))
      layouts.push_back(std::move(*layout));
  }
  planner.reset();
  for (const Layout &layout : layouts)
    moveToPlanes(item, layout);
}

} // namespace lanewise::cpu
