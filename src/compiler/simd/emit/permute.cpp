#include "compiler/simd/emit/permute.h"

#include "compiler/support/tally.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>

#include <set>

using namespace llvm;

namespace lanewise::simd {
namespace {

const Tally kPermutationsByHalves("permutations-by-halves", "+avx2,-avx512f");

int lanesOf(const Value *vector) {
  return static_cast<int>(cast<FixedVectorType>(vector->getType())->getNumElements());
}

struct Register {
  Value *value;
  /// The input element in each lane, or -1. If this is shorter than the value, the pattern repeats.
  Selection contents;

  size_t used() const { return contents.size() - count(contents, -1); }
};

Register shuffle(IRBuilderBase &builder, const Register &left, const Register &right,
                 const Selection &wanted) {
  Selection available = left.contents;
  available.append(right.contents);
  const int lanes = lanesOf(left.value);
  const auto block = static_cast<int>(wanted.size());
  Selection mask;
  for (int first = 0; first < lanes; first += block)
    for (const int element : wanted) {
      const auto place = static_cast<int>(find(available, element) - available.begin());
      mask.push_back(element < 0 ? -1 : place / block * lanes + first + place % block);
    }
  if (ShuffleVectorInst::isIdentityMask(mask, lanes))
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

SmallVector<Value *> routeAll(IRBuilderBase &builder, ArrayRef<Value *> inputs,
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

/// A selection of whole halves is one shuffle, and shares nothing with another.
SmallVector<Value *> routeInSteps(IRBuilderBase &builder, ArrayRef<Value *> inputs,
                                  ArrayRef<Selection> outputs) {
  if (std::cmp_less(outputs[0].size(), lanesOf(inputs[0])))
    return routeAll(builder, inputs, outputs);
  return map_to_vector(
      outputs, [&](const Selection &output) { return routeAll(builder, inputs, output)[0]; });
}

using Selections = SmallVector<Selection>;

/// Puts together the halves of inputs that the same half of any output needs, after which both
/// halves may need the same shuffles.
std::optional<std::array<Selections, 2>> crossHalvesFirst(ArrayRef<Selection> outputs, int half) {
  std::array<SmallVector<int>, 2> sources;
  std::array<Selections, 2> within;
  for (const int side : {0, 1}) {
    std::set<int> needed;
    for (const Selection &output : outputs)
      for (const int element : ArrayRef(output).slice(side * half, half))
        if (element >= 0)
          needed.insert(element / half);
    sources[side].assign(needed.begin(), needed.end());
    for (const Selection &output : outputs)
      within[side].push_back(
          map_to_vector<16>(ArrayRef(output).slice(side * half, half), [&](int element) {
            const auto source =
                static_cast<int>(find(sources[side], element / half) - sources[side].begin());
            return element < 0 ? -1 : source * half + element % half;
          }));
  }
  if (within[0] != within[1])
    return std::nullopt;
  Selections across;
  for (const auto [low, high] : zip(sources[0], sources[1]))
    across.emplace_back(createSequentialMask(low * half, half, 0))
        .append(createSequentialMask(high * half, half, 0));
  return {{across, within[0]}};
}

/// The reverse, where each half of an output comes from the same half of the inputs.
std::optional<std::array<Selections, 2>> crossHalvesLast(ArrayRef<Selection> outputs, int half) {
  std::array<Selections, 2> within;
  Selections across;
  for (const Selection &output : outputs) {
    Selection &whole = across.emplace_back();
    for (const ArrayRef<int> piece :
         {ArrayRef(output).take_front(half), ArrayRef(output).take_back(half)}) {
      const int side = piece[0] / half % 2;
      if (any_of(piece, [&](int element) { return element < 0 || element / half % 2 != side; }))
        return std::nullopt;
      whole.append(createSequentialMask((2 * within[side].size() + side) * half, half, 0));
      within[side].push_back(map_to_vector<16>(
          piece, [&](int element) { return element / (2 * half) * half + element % half; }));
    }
  }
  if (within[0] != within[1])
    return std::nullopt;
  return {{within[0], across}};
}

} // namespace

SmallVector<Value *> permute(IRBuilderBase &builder, ArrayRef<Value *> inputs,
                             ArrayRef<Selection> outputs) {
  // AVX shuffles two registers in one instruction only within their halves, or by whole halves.
  const Type *type = inputs[0]->getType();
  if (type->getPrimitiveSizeInBits() == 256 && type->getScalarSizeInBits() >= 32 &&
      inputs.size() > 2) {
    const int half = lanesOf(inputs[0]) / 2;
    for (const auto plan : {crossHalvesFirst, crossHalvesLast})
      if (const auto steps = plan(outputs, half); steps && (*steps)[0].size() <= inputs.size()) {
        kPermutationsByHalves.add();
        return routeInSteps(builder, routeInSteps(builder, inputs, (*steps)[0]), (*steps)[1]);
      }
  }
  return routeAll(builder, inputs, outputs);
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
