#include "compiler/simd/emit/indexed_address.h"

#include <llvm/IR/PatternMatch.h>

#include <numeric>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::simd {

Value *IndexedAddress::at(IRBuilderBase &builder, Value *index) const {
  return builder.CreateGEP(builder.getIntNTy(8 * scale), base, index);
}

std::optional<IndexedAddress> indexedAddress(Emitter &emitter, Value *pointer, unsigned part) {
  std::optional<RootedTerms> split = splitAtUniformRoot(emitter.shapes, pointer);
  if (!split)
    return std::nullopt;
  auto &[root, terms, staysInBounds] = *split;

  // In bounds, each term is small on its own, so the uniform ones can go into the base.
  IRBuilder<> &builder = emitter.builder;
  IndexedAddress result{emitter.base(root, part), nullptr, 8};
  erase_if(terms, [&](const IndexTerm &term) {
    if (!staysInBounds || !emitter.shapeOf(term.index).isUniform())
      return false;
    result.base = builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), term.stride), result.base,
                                    emitter.base(term.index, part));
    return true;
  });
  for (const IndexTerm &term : terms)
    result.scale = std::gcd(term.stride, result.scale);
  Type *indexType = emitter.widenType(builder.getInt32Ty());
  result.indices = Constant::getNullValue(indexType);
  for (auto [index, stride] : terms) {
    if (Value *narrow = nullptr;
        match(index, m_ZExtOrSExt(m_Value(narrow))) && narrow->getType()->isIntegerTy(32))
      index = narrow;
    Value *indices = builder.CreateSExtOrTrunc(emitter.vector(index, part), indexType);
    Value *factor = ConstantInt::get(indexType, stride / result.scale, false, true);
    result.indices = builder.CreateAdd(builder.CreateMul(indices, factor), result.indices);
  }
  return result;
}

} // namespace lanewise::simd
