#pragma once

#include "abi/range_program.h"

#include <llvm/ADT/ArrayRef.h>

#include <map>

namespace lanewise::check {

using Step = uint32_t;

/// Builds a RangeProgram in which no step is there twice.
class RangeSteps {
public:
  Step input(RangeOp op, uint64_t immediate = 0) { return of(op, 0, 0, immediate); }
  Step constant(int64_t number) { return input(RangeOp::Constant, number); }
  Step anything() { return input(RangeOp::Anything); }
  Step of(RangeOp op, Step a, Step b, uint64_t bits = 0);
  Step view(Step a, unsigned bits, bool isSigned) {
    return of(isSigned ? RangeOp::AsSigned : RangeOp::AsUnsigned, a, a, bits);
  }

  Step openLoop(Step start, unsigned bits);
  void closeLoop(Step loop, Step next) { steps[loop].b = next; }

  /// With just the steps that these need.
  RangeProgram finish(llvm::ArrayRef<Step> margins) const;

private:
  std::vector<RangeStep> steps{RangeStep{}};
  std::map<RangeStep, Step> numbers{{RangeStep{}, 0}};
};

} // namespace lanewise::check
