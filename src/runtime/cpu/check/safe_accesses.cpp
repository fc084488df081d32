// Abstract interpretation: the ranges of loop variables are widened until they hold all that their
// loops give back, and then narrowed again by the loops' conditions.
#include "runtime/cpu/check/safe_accesses.h"

#include "runtime/build/target_cpu.h"
#include "runtime/support/locks.h"

#include <cstring>

namespace lanewise {
namespace {

constexpr unsigned kMaxWideningPasses = 64;
constexpr unsigned kMaxNarrowingPasses = 6;

ValueRange rangeOf(ImplicitValue value, unsigned d, const KernelManifest &kernel,
                   const LaunchContext &launch) {
  const auto count = [](Integer first, Integer number) {
    return ValueRange::from(first, first + number - 1);
  };
  switch (value) {
  case ImplicitValue::LocalId:
    return count(0, launch.localSize[d]);
  case ImplicitValue::GroupId:
    return count(0, launch.groupCount[d]);
  case ImplicitValue::GlobalId:
    return count(launch.globalOffset[d], launch.globalSize[d]);
  case ImplicitValue::LocalSize:
    return ValueRange::from((launch.globalSize[d] - 1) % launch.localSize[d] + 1,
                            launch.localSize[d]);
  case ImplicitValue::EnqueuedLocalSize:
    return ValueRange::of(launch.localSize[d]);
  case ImplicitValue::GlobalSize:
    return ValueRange::of(launch.globalSize[d]);
  case ImplicitValue::GlobalOffset:
    return ValueRange::of(launch.globalOffset[d]);
  case ImplicitValue::GroupCount:
    return ValueRange::of(launch.groupCount[d]);
  case ImplicitValue::WorkDimensions:
    return ValueRange::of(launch.workDimensions);
  case ImplicitValue::SubGroupWidth:
    return ValueRange::of(kernel.subGroupItems(targetCpu().lanes));
  default:
    return ValueRange::anything();
  }
}

/// The ranges of the steps that depend on the launch, in order.
std::vector<ValueRange> readInputs(std::span<const RangeStep> steps, const KernelManifest &kernel,
                                   const LaunchFacts &launch,
                                   std::span<const ArgumentBounds> bounds) {
  const auto read = [](const std::byte *start, size_t bytes) {
    int64_t bits = 0;
    std::memcpy(&bits, start, std::min(bytes, sizeof bits));
    return ValueRange::of(bits);
  };
  std::vector<ValueRange> inputs;
  for (const RangeStep &step : steps) {
    if (step.op == RangeOp::Argument) {
      const Argument &argument = kernel.arguments[step.immediate];
      inputs.push_back(read(launch.arguments + argument.offset, argument.size));
    } else if (step.op == RangeOp::Bound) {
      inputs.push_back(read(&std::as_bytes(bounds)[step.immediate], sizeof(uint64_t)));
    } else if (step.op == RangeOp::Implicit) {
      inputs.push_back(rangeOf(static_cast<ImplicitValue>(step.immediate / 3), step.immediate % 3,
                               kernel, launch.context));
    }
  }
  return inputs;
}

ValueRange calculate(RangeOp op, const ValueRange &a, const ValueRange &b, unsigned bits) {
  using enum RangeOp;
  if (op == Join)
    return join(a, b);
  if (a.isEmpty() || b.isEmpty())
    return {};
  switch (op) {
  case AsSigned:
    return asSigned(a, bits);
  case AsUnsigned:
    return asUnsigned(a, bits);
  case Add:
    return add(a, b);
  case Subtract:
    return subtract(a, b);
  case Multiply:
    return multiply(a, b);
  case Divide:
    return divide(a, b);
  case Remainder:
    return remainder(a, b);
  case PowerOfTwo:
    return powerOfTwo(a);
  case ShiftRight:
    return shiftRight(a, b);
  case And:
    return bitwiseAnd(a, b);
  case Or:
    return bitwiseOr(a, b);
  case Xor:
    return bitwiseXor(a, b);
  case Min:
    return minimum(a, b);
  case Max:
    return maximum(a, b);
  case Meet:
    return meet(a, b, bits);
  case AtMost:
    return atMost(a, b);
  case AtLeast:
    return atLeast(a, b);
  case Except:
    return except(a, b);
  case Given:
    return a;
  case IfFits:
    return asSigned(b, bits) == b ? a : ValueRange::anything();
  default:
    return ValueRange::anything();
  }
}

class Interpreter {
public:
  Interpreter(std::span<const RangeStep> steps, std::span<const ValueRange> inputs);

  /// Whether the ranges settled. If not, they mean nothing.
  bool run();
  const ValueRange &operator[](uint32_t step) const { return slots_[step].range; }

private:
  struct Slot {
    ValueRange range;
    /// In the latest pass over it.
    bool hasChanged = false;
  };

  /// Returns whether anything changed.
  bool pass(bool widens);

  std::span<const RangeStep> steps_;
  std::vector<Slot> slots_;
  bool isFirstPass_ = true;
};

Interpreter::Interpreter(std::span<const RangeStep> steps, std::span<const ValueRange> inputs)
    : steps_(steps) {
  slots_.reserve(steps.size());
  auto input = inputs.begin();
  for (const RangeStep &step : steps) {
    ValueRange &range = slots_.emplace_back().range;
    if (step.op == RangeOp::Constant)
      range = ValueRange::of(static_cast<int64_t>(step.immediate));
    else if (step.op == RangeOp::Anything)
      range = ValueRange::anything();
    else if (step.op <= RangeOp::Implicit)
      range = *input++;
  }
}

bool Interpreter::pass(bool widens) {
  bool anyChanged = false;
  for (size_t index = 0; index < steps_.size(); ++index) {
    const RangeStep &step = steps_[index];
    const Slot &a = slots_[step.a];
    const Slot &b = slots_[step.b];
    Slot &slot = slots_[index];
    const ValueRange old = slot.range;
    if (step.op == RangeOp::Loop) {
      if (!widens)
        slot.range = join(a.range, b.range);
      else if (old != ValueRange::anything())
        slot.range = widen(join(old, a.range), b.range, step.immediate);
    } else if (step.op > RangeOp::Implicit && (a.hasChanged || b.hasChanged)) {
      slot.range = calculate(step.op, a.range, b.range, step.immediate);
    }
    slot.hasChanged = isFirstPass_ || slot.range != old;
    anyChanged |= slot.hasChanged;
  }
  isFirstPass_ = false;
  return anyChanged;
}

bool Interpreter::run() {
  for (unsigned passes = 0; pass(/*widens=*/true); ++passes)
    if (passes == kMaxWideningPasses)
      return false;
  for (unsigned passes = 0; passes < kMaxNarrowingPasses && pass(/*widens=*/false);)
    ++passes;
  return true;
}

std::vector<uint32_t> findSafeAccesses(const RangeProgram &program,
                                       std::span<const ValueRange> inputs) {
  std::vector<uint32_t> safe;
  Interpreter ranges(program.steps, inputs);
  if (ranges.run())
    for (uint32_t access = 0; access < program.margins.size(); ++access)
      if (const ValueRange &margin = ranges[program.margins[access]];
          margin.isEmpty() || margin.low >= 0)
        safe.push_back(access);
  return safe;
}

} // namespace

std::vector<uint32_t> SafeAccessFinder::find(const RangeProgram &program,
                                             const KernelManifest &kernel,
                                             const LaunchFacts &launch,
                                             std::span<const ArgumentBounds> bounds) {
  std::vector<ValueRange> inputs = readInputs(program.steps, kernel, launch, bounds);
  Guard guard = hold(Lock::VariantChoice);
  std::shared_ptr<const Answer> answer = latest_;
  guard.unlock();
  if (!answer || answer->program != &program || answer->inputs != inputs) {
    std::vector<uint32_t> safe = findSafeAccesses(program, inputs);
    answer = std::make_shared<Answer>(&program, std::move(inputs), std::move(safe));
    guard.lock();
    latest_ = answer;
    guard.unlock();
  }
  return answer->safe;
}

} // namespace lanewise
