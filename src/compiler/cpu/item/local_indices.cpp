#include "compiler/cpu/item/local_indices.h"

#include "compiler/simd/analysis/access_groups.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::cpu {
namespace {

/// With these two limits, a sum of bounded terms stays far from wrapping.
constexpr int64_t kLargestTerm = 1 << 18;
constexpr unsigned kDeepestSum = 7;
constexpr int64_t kLeastRest = -(1 << 30);
constexpr int64_t kMostReachedBytes = 256 << 10;

/// In bytes.
struct Offset {
  SmallMapVector<Value *, APInt, 4> factors;
  APInt constant = APInt(64, 0);
};

bool addAccess(Instruction &access, const Offset &offset, LocalArray &array) {
  const auto bytes =
      static_cast<int64_t>(access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)));
  if (array.accesses.empty())
    array.memberBytes = bytes;
  if (bytes == 0 || bytes != array.memberBytes || offset.constant.srem(bytes) != 0)
    return false;
  IndexSum index{.constant = offset.constant.getSExtValue() / bytes};
  for (const auto &[value, factor] : offset.factors) {
    if (factor.srem(bytes) != 0)
      return false;
    index.terms.emplace_back(value, factor.getSExtValue() / bytes);
  }
  array.accesses.push_back({&access, std::move(index)});
  return true;
}

bool collectAccesses(Value &pointer, const Offset &offset, LocalArray &array) {
  return all_of(pointer.uses(), [&](const Use &use) {
    auto *user = cast<Instruction>(use.getUser());
    if (auto *step = dyn_cast<GetElementPtrInst>(user)) {
      Offset next = offset;
      return step->collectOffset(step->getDataLayout(), 64, next.factors, next.constant) &&
             collectAccesses(*step, next, array);
    }
    return simd::isPlainAccess(*user) && use.getOperandNo() == user->getNumOperands() - 1 &&
           addAccess(*user, offset, array);
  });
}

/// Takes sums apart modulo 2^32, where no cast between wide types and no overflow changes them.
struct Expansion {
  const DataLayout &layout;
  function_ref<bool(const Value *)> isFinal;
  SmallMapVector<Value *, uint32_t, 4> factors;
  uint32_t constant = 0;

  void add(Value *value, uint32_t factor, unsigned depth = 0) {
    if (depth == kDeepestSum || value->getType()->getScalarSizeInBits() < 32 || isFinal(value) ||
        !addOperands(value, factor, depth + 1))
      factors[value] += factor;
  }

  bool addOperands(Value *value, uint32_t factor, unsigned depth) {
    Value *left = nullptr;
    Value *right = nullptr;
    const APInt *number = nullptr;
    if (match(value, m_AddLike(m_Value(left), m_Value(right)))) {
      add(right, factor, depth);
    } else if (match(value, m_Sub(m_Value(left), m_Value(right)))) {
      add(right, -factor, depth);
    } else if (match(value, m_Xor(m_Value(left), m_APInt(number))) &&
               MaskedValueIsZero(left, ~*number, layout)) {
      constant += factor * number->extractBitsAsZExtValue(32, 0);
      factor = -factor;
    } else if (match(value, m_Mul(m_Value(left), m_APInt(number)))) {
      factor *= number->extractBitsAsZExtValue(32, 0);
    } else if (match(value, m_Shl(m_Value(left), m_APInt(number))) && number->ult(32)) {
      factor <<= number->getZExtValue();
    } else if (!match(value, m_CombineOr(m_ZExtOrSExt(m_Value(left)), m_Trunc(m_Value(left)))) ||
               left->getType()->getScalarSizeInBits() < 32) {
      return false;
    }
    add(left, factor, depth);
    return true;
  }
};

/// Equal to `sum` in its low 32 bits, with each value once.
IndexSum expand(const IndexSum &sum, const DataLayout &layout,
                function_ref<bool(const Value *)> isFinal) {
  Expansion expansion{layout, isFinal, {}, static_cast<uint32_t>(sum.constant)};
  for (const auto [value, factor] : sum.terms)
    expansion.add(value, factor);
  IndexSum expanded{.constant = static_cast<int32_t>(expansion.constant)};
  for (const auto [value, factor] : expansion.factors)
    if (factor != 0)
      expanded.terms.emplace_back(value, static_cast<int32_t>(factor));
  return expanded;
}

/// The greatest value of a term, unless its magnitude may pass kLargestTerm.
std::optional<int64_t> boundOf(Value *value, int64_t factor, ScalarEvolution &evolution) {
  const int64_t most = kLargestTerm / std::abs(factor);
  const ConstantRange range = evolution.getSignedRange(evolution.getSCEV(value));
  if (range.getSignedMin().slt(-most) || range.getSignedMax().sgt(most))
    return std::nullopt;
  return factor * (factor < 0 ? range.getSignedMin() : range.getSignedMax()).getSExtValue();
}

} // namespace

std::optional<LocalArray> findLocalArray(Argument &start) {
  LocalArray array{.start = &start};
  if (!collectAccesses(start, {}, array) || array.accesses.empty())
    return std::nullopt;
  return array;
}

std::optional<int64_t> extentOf(const LocalArray &array, ScalarEvolution &evolution) {
  if (const uint64_t bytes = array.start->getDereferenceableBytes())
    return divideCeil(bytes, array.memberBytes);
  int64_t last = 0;
  for (const LocalAccess &access : array.accesses) {
    const IndexSum index =
        expand(access.index, evolution.getDataLayout(), [](const Value *) { return false; });
    int64_t highest = index.constant;
    for (const auto [value, factor] : index.terms) {
      const std::optional<int64_t> bound = boundOf(value, factor, evolution);
      if (!bound)
        return std::nullopt;
      highest += *bound;
    }
    if (std::abs(highest) >= kMostReachedBytes / array.memberBytes)
      return std::nullopt;
    last = std::max(last, highest);
  }
  return last + 1;
}

SplitIndex splitIndex(const IndexSum &index, int64_t stride, ScalarEvolution &evolution,
                      function_ref<bool(const Value *)> isFinal) {
  SplitIndex split;
  IndexSum others{.constant = index.constant};
  for (const auto [value, factor] : index.terms) {
    if (factor % stride == 0)
      split.strides.terms.emplace_back(value, factor / stride);
    else
      others.terms.emplace_back(value, factor);
  }
  others = expand(others, evolution.getDataLayout(), isFinal);
  split.rest.constant = others.constant;
  for (const auto [value, factor] : others.terms) {
    if (factor % stride == 0 && boundOf(value, factor, evolution))
      split.strides.terms.emplace_back(value, factor / stride);
    else
      split.rest.terms.emplace_back(value, factor);
  }
  return split;
}

QuotientAndRemainder emitDivision(IRBuilderBase &builder, const IndexSum &rest, int64_t stride) {
  const auto number = [&](int64_t value) { return builder.getInt32(static_cast<uint32_t>(value)); };
  // Whole strides make the sum positive, so that an unsigned division rounds it down.
  const int64_t bias = -kLeastRest / stride;
  Value *sum = number(rest.constant + bias * stride);
  for (const auto [value, factor] : rest.terms)
    sum = builder.CreateAdd(
        builder.CreateMul(builder.CreateSExtOrTrunc(value, sum->getType()), number(factor)), sum);
  return {builder.CreateSub(builder.CreateUDiv(sum, number(stride)), number(bias)),
          builder.CreateURem(sum, number(stride))};
}

} // namespace lanewise::cpu
