#include "compiler/simd/analysis/addresses.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::simd {
namespace {

constexpr unsigned kDeepestSum = 8;

/// Which operations an index's extension to 64 bits may be moved through.
enum class Extension : uint8_t { None, Signed, Unsigned, Small };

bool commutesWith(Extension extension, const Value *value) {
  if (extension == Extension::None || extension == Extension::Small)
    return true;
  const auto *operation = dyn_cast<OverflowingBinaryOperator>(value);
  if (!operation)
    return true;
  return extension == Extension::Signed ? operation->hasNoSignedWrap()
                                        : operation->hasNoUnsignedWrap();
}

// Under Extension::Small the sum is right only modulo 2^32. That is enough to compare two indices
// which are both within 2^30 of zero.
void addTerm(AddressSum &sum, Value *value, int64_t factor, Extension extension, unsigned depth) {
  const auto widen = [&](const APInt &constant) {
    return extension == Extension::Unsigned ? constant.getZExtValue() : constant.getSExtValue();
  };
  const auto descend = [&](Value *operand, uint64_t scale, Extension inner) {
    addTerm(sum, operand, static_cast<int64_t>(factor * scale), inner, depth + 1);
  };
  Value *left = nullptr;
  Value *right = nullptr;
  const APInt *constant = nullptr;
  const bool mayOpen = depth < kDeepestSum && commutesWith(extension, value);
  const unsigned constantBits = extension == Extension::None ? 48 : 29;
  if (match(value, m_APInt(constant)) && constant->isSignedIntN(constantBits)) {
    sum.constant = static_cast<int64_t>(sum.constant + factor * widen(*constant));
  } else if (mayOpen && match(value, m_AddLike(m_Value(left), m_Value(right)))) {
    descend(left, 1, extension);
    descend(right, 1, extension);
  } else if (mayOpen && match(value, m_Sub(m_Value(left), m_Value(right)))) {
    descend(left, 1, extension);
    descend(right, UINT64_MAX, extension);
  } else if (mayOpen && match(value, m_Mul(m_Value(left), m_APInt(constant)))) {
    descend(left, widen(*constant), extension);
  } else if (mayOpen && match(value, m_Shl(m_Value(left), m_APInt(constant))) &&
             constant->ult(28)) {
    descend(left, uint64_t{1} << constant->getZExtValue(), extension);
  } else if (extension == Extension::None && match(value, m_SExtLike(m_Value(left)))) {
    descend(left, 1, Extension::Signed);
  } else if (extension == Extension::None && match(value, m_ZExt(m_Value(left)))) {
    descend(left, 1, Extension::Unsigned);
  } else {
    int64_t &total = sum.terms[{value, extension != Extension::Unsigned}];
    total = static_cast<int64_t>(static_cast<uint64_t>(total) + factor);
  }
}

/// How far a value moves in each iteration, if that is a constant.
std::optional<int64_t> stepOf(const Value *value, const Loop &loop, bool smallObjects) {
  if (loop.isLoopInvariant(value))
    return 0;
  const auto *phi = dyn_cast<PHINode>(value);
  if (!phi || phi->getParent() != loop.getHeader())
    return std::nullopt;
  Value *next = phi->getIncomingValueForBlock(loop.getLoopLatch());
  if (const APInt *step = nullptr; match(next, m_AddLike(m_Specific(phi), m_APInt(step))))
    return step->trySExtValue();
  const AddressSum sum = decomposeAddress(next, smallObjects);
  return sum.root == phi && sum.terms.empty() ? std::optional(sum.constant) : std::nullopt;
}

/// The indices of a GEP with their strides in bytes; a struct field is a constant with stride 1.
SmallVector<IndexTerm> termsOf(const GetElementPtrInst &address) {
  const DataLayout &layout = address.getDataLayout();
  SmallVector<IndexTerm> terms;
  for (auto step = gep_type_begin(address); step != gep_type_end(address); ++step) {
    if (StructType *structure = step.getStructTypeOrNull()) {
      const uint64_t field = cast<ConstantInt>(step.getOperand())->getZExtValue();
      const uint64_t offset = layout.getStructLayout(structure)->getElementOffset(field);
      terms.push_back({ConstantInt::get(Type::getInt64Ty(address.getContext()), offset), 1});
    } else {
      terms.push_back({step.getOperand(), step.getSequentialElementStride(layout)});
    }
  }
  return terms;
}

} // namespace

AddressSum decomposeAddress(Value *pointer, bool smallObjects) {
  AddressSum sum;
  while (auto *address = dyn_cast<GetElementPtrInst>(pointer)) {
    for (const auto &[index, stride] : termsOf(*address)) {
      Value *narrow = narrowIndex(*address, index, smallObjects);
      const Extension whole =
          index->getType()->isIntegerTy(64) ? Extension::None : Extension::Signed;
      addTerm(sum, narrow, static_cast<int64_t>(stride), narrow == index ? whole : Extension::Small,
              0);
    }
    pointer = address->getPointerOperand();
  }
  sum.root = pointer;
  return sum;
}

std::optional<int64_t> stepPerIteration(const AddressSum &address, const Loop &loop,
                                        bool smallObjects) {
  std::optional<int64_t> step = stepOf(address.root, loop, smallObjects);
  for (const auto &[term, factor] : address.terms) {
    const std::optional<int64_t> termStep = stepOf(term.first, loop, smallObjects);
    if (!step || !termStep || !isInt<30>(*termStep) || !isInt<30>(factor))
      return std::nullopt;
    *step += *termStep * factor;
  }
  return step && isInt<40>(*step) ? step : std::nullopt;
}

std::optional<RootedTerms> splitAtUniformRoot(const ShapeAnalysis &shapes, Value *pointer) {
  RootedTerms split{pointer, {}};
  while (!shapes.shapeOf(split.root).isUniform()) {
    auto *address = dyn_cast<GetElementPtrInst>(split.root);
    if (!address || address->getType()->isVectorTy())
      return std::nullopt;
    split.staysInBounds &= address->isInBounds();
    append_range(split.terms, termsOf(*address));
    split.root = address->getPointerOperand();
  }
  if (!shapes.chunk().smallObjects || !(split.staysInBounds || isa<Argument>(split.root)))
    return std::nullopt;
  return split;
}

} // namespace lanewise::simd
