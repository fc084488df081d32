#include "compiler/check/range_steps.h"

#include <llvm/ADT/SetVector.h>

using namespace llvm;

namespace lanewise::check {

Step RangeSteps::of(RangeOp op, Step a, Step b, uint64_t bits) {
  if (a == b && (op == RangeOp::Join || op == RangeOp::Meet))
    return a;
  const auto [place, isNew] = numbers.try_emplace({op, a, b, bits}, steps.size());
  if (isNew)
    steps.push_back(place->first);
  return place->second;
}

Step RangeSteps::openLoop(Step start, unsigned bits) {
  steps.push_back({RangeOp::Loop, start, anything(), bits});
  return steps.size() - 1;
}

RangeProgram RangeSteps::finish(ArrayRef<Step> margins) const {
  SetVector<Step> needed(margins.begin(), margins.end());
  for (size_t index = 0; index < needed.size(); ++index) {
    const RangeStep &step = steps[needed[index]];
    needed.insert(step.a);
    needed.insert(step.b);
  }
  SmallVector<Step, 0> kept = needed.takeVector();
  sort(kept);
  const auto renumber = [&](Step step) -> Step { return lower_bound(kept, step) - kept.begin(); };

  RangeProgram program;
  for (const Step number : kept) {
    const RangeStep &step = steps[number];
    program.steps.push_back({step.op, renumber(step.a), renumber(step.b), step.immediate});
  }
  append_range(program.margins, map_range(margins, renumber));
  return program;
}

} // namespace lanewise::check
