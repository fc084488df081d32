#include "compiler/simd/permute.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace lanewise::simd {
namespace {

struct Register {
  Value *value;
  /// The input element in each lane, or -1.
  Selection contents;

  size_t used() const { return contents.size() - count(contents, -1); }
};

Register shuffle(IRBuilderBase &builder, const Register &left, const Register &right,
                 const Selection &wanted) {
  Selection available = left.contents;
  available.append(right.contents);
  Selection mask;
  for (const int element : wanted)
    mask.push_back(element < 0 ? -1 : static_cast<int>(find(available, element) - &available[0]));
  if (ShuffleVectorInst::isIdentityMask(mask, static_cast<int>(wanted.size())))
    return {left.value, wanted};
  return {builder.CreateShuffleVector(left.value, right.value, mask), wanted};
}

/// Merges neighbours whose elements fit in one register.
SmallVector<Register> pack(IRBuilderBase &builder, ArrayRef<Register> registers) {
  SmallVector<Register> packed;
  while (!registers.empty()) {
    const size_t lanes = registers[0].contents.size();
    if (registers.size() == 1 || registers[0].used() + registers[1].used() > lanes) {
      packed.push_back(registers.consume_front());
      continue;
    }
    const Register &left = registers.consume_front();
    const Register &right = registers.consume_front();
    Selection merged = left.contents;
    merged.append(right.contents);
    erase(merged, -1);
    merged.resize(lanes, -1);
    packed.push_back(shuffle(builder, left, right, merged));
  }
  return packed;
}

// Halving the outputs halves what each register contributes, so pairs of them can merge.
void route(IRBuilderBase &builder, SmallVector<Register> registers, ArrayRef<Selection> outputs,
           SmallVector<Value *> &results) {
  DenseSet<int> needed;
  for (const Selection &output : outputs)
    needed.insert_range(output);
  for (Register &candidate : registers)
    for (int &element : candidate.contents)
      if (!needed.contains(element))
        element = -1;
  erase_if(registers, [](const Register &candidate) { return candidate.used() == 0; });

  if (outputs.size() == 1) {
    while (registers.size() > 2)
      registers = pack(builder, registers);
    results.push_back(shuffle(builder, registers.front(), registers.back(), outputs[0]).value);
    return;
  }
  if (registers.size() > 2)
    registers = pack(builder, registers);
  route(builder, registers, outputs.take_front(outputs.size() / 2), results);
  route(builder, registers, outputs.drop_front(outputs.size() / 2), results);
}

} // namespace

SmallVector<Value *> permute(IRBuilderBase &builder, ArrayRef<Value *> inputs,
                             ArrayRef<Selection> outputs) {
  SmallVector<Register> registers;
  int element = 0;
  for (Value *input : inputs) {
    registers.push_back({input, Selection(outputs[0].size())});
    for (int &held : registers.back().contents)
      held = element++;
  }
  SmallVector<Value *> results;
  route(builder, registers, outputs, results);
  return results;
}

Permutation splitRecords(IRBuilderBase &builder, ArrayRef<Value *> records,
                         ArrayRef<unsigned> elements) {
  const unsigned lanes = records.size();
  const unsigned pitch = cast<FixedVectorType>(records[0]->getType())->getNumElements();
  SmallVector<Value *> packed;
  for (unsigned first = 0; first < lanes; first += lanes / pitch)
    packed.push_back(pitch == lanes
                         ? records[first]
                         : concatenateVectors(builder, records.slice(first, lanes / pitch)));
  SmallVector<Selection> selections;
  for (const unsigned element : elements)
    selections.push_back(createStrideMask(element, pitch, lanes));
  return {packed, selections, permute(builder, packed, selections)};
}

SmallVector<Value *> joinRecords(IRBuilderBase &builder, ArrayRef<Value *> elements) {
  const unsigned lanes = cast<FixedVectorType>(elements[0]->getType())->getNumElements();
  const unsigned pitch = PowerOf2Ceil(elements.size());
  const unsigned recordsPerVector = lanes / pitch;
  SmallVector<Selection> selections(pitch);
  for (const unsigned lane : seq(lanes))
    for (const unsigned element : seq(pitch))
      selections[lane / recordsPerVector].push_back(
          element < elements.size() ? static_cast<int>(element * lanes + lane) : -1);
  const SmallVector<Value *> packed = permute(builder, elements, selections);
  return map_to_vector(seq(lanes), [&](unsigned lane) {
    return builder.CreateShuffleVector(
        packed[lane / recordsPerVector],
        createSequentialMask(lane % recordsPerVector * pitch, elements.size(), 0));
  });
}

} // namespace lanewise::simd
