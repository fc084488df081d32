// A kernel's index arithmetic, in a form that the runtime can evaluate for a whole launch at once.
//
// Each step yields a set of integers. A step that stands for a value of n bits holds, for every bit
// pattern that the value can have, some integer equal to it modulo 2^n. So sums and products need
// no width, and whatever depends on the sign takes the result of AsSigned or AsUnsigned.
#pragma once

#include <cstdint>
#include <vector>

namespace lanewise {

enum class RangeOp : uint8_t {
  /// `immediate`, sign-extended.
  Constant,
  Anything,
  /// The integer argument that `immediate` numbers.
  Argument,
  /// The word at byte `immediate` of the launch's ArgumentBounds.
  Bound,
  /// Of ImplicitValue `immediate / 3`, dimension `immediate % 3`.
  Implicit,

  // Of `a`, and `b` if they take two. The width, where it matters, is `immediate`.
  AsSigned,
  AsUnsigned,
  Add,
  Subtract,
  Multiply,
  /// Towards zero.
  Divide,
  Remainder,
  PowerOfTwo,
  ShiftRight,
  And,
  Or,
  Xor,
  Min,
  Max,
  /// A value that is either.
  Join,
  /// A value that is both.
  Meet,
  /// The members of `a` that are at most, at least, or other than some member of `b`.
  AtMost,
  AtLeast,
  Except,
  /// `a`, but empty if `b` is: the code is not reached.
  Given,
  /// `a` if all of `b` fits in a signed integer of the width, and else anything.
  IfFits,
  /// Starts as `a`, and then takes the values of `b`. Only this `b` may be a later step.
  Loop,
};

struct RangeStep {
  RangeOp op = RangeOp::Anything;
  uint32_t a = 0;
  uint32_t b = 0;
  uint64_t immediate = 0;
  auto operator<=>(const RangeStep &) const = default;
};

struct RangeProgram {
  std::vector<RangeStep> steps;
  /// For each access that has a check, the step that gives how many bytes of its object lie past
  /// it. The check cannot fail if none of these numbers is negative.
  std::vector<uint32_t> margins;
};

} // namespace lanewise
