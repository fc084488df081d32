#include "runtime/command.h"

#include "runtime/host/profile.h"
#include "runtime/support/arithmetic.h"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

namespace lanewise {
namespace {

constexpr uint64_t kBriefBytes = 128 << 10;
constexpr size_t kMostBriefSteps = 4;

void visitOperand(const Operand &operand, const Extent &size, Use use, AccessVisitor visit) {
  if (operand.memory)
    visit({*operand.memory, {operand.offset, operand.pitches, size}, use});
}

bool reaches(const void *start, uint64_t bytes, std::span<const std::byte> shared) {
  return shared.empty() || overlap(start, bytes, shared.data(), shared.size());
}

bool reaches(const Operand &operand, const Extent &size, std::span<const std::byte> shared) {
  return !operand.memory &&
         reaches(std::bit_cast<const void *>(operand.offset), operand.pitches.reach(size), shared);
}

class Copy final : public Command {
public:
  Copy(Operand to, Operand from, const Extent &size)
      : to_(std::move(to)), from_(std::move(from)), size_(size) {}

  void visitAccesses(AccessVisitor visit) const override {
    visitOperand(from_, size_, Use::Read, visit);
    visitOperand(to_, size_, Use::Overwrite, visit);
  }

  bool mayUse(std::span<const std::byte> shared) const override {
    return reaches(from_, size_, shared) || reaches(to_, size_, shared);
  }

  bool isBrief() const override { return volume(size_) <= kBriefBytes; }

  Progress start(Backend &backend, Completion &completion) const override {
    const char *crossing = to_.memory ? "write" : "read";
    const ProfileSpan span("copy", bool(to_.memory) == bool(from_.memory) ? "copy" : crossing,
                           "bytes", volume(size_));
    SeparateMemory *space = backend.separateMemory();
    return backend.copy(to_.resolve(space), from_.resolve(space), size_, completion);
  }

private:
  Operand to_;
  Operand from_;
  Extent size_;
};

class Fill final : public Command {
public:
  Fill(Operand to, const Pattern &pattern, const Extent &size)
      : to_(std::move(to)), pattern_(pattern), size_(size) {}

  void visitAccesses(AccessVisitor visit) const override {
    visitOperand(to_, size_, Use::Overwrite, visit);
  }

  bool mayUse(std::span<const std::byte> shared) const override {
    return reaches(to_, size_, shared);
  }

  bool isBrief() const override { return volume(size_) <= kBriefBytes; }

  Progress start(Backend &backend, Completion &completion) const override {
    const ProfileSpan span("copy", "fill", "bytes", volume(size_));
    return backend.fill(to_.resolve(backend.separateMemory()), pattern_, size_, completion);
  }

private:
  Operand to_;
  Pattern pattern_;
  Extent size_;
};

class Migration : public Command {
public:
  Migration(std::vector<Need> needs, bool isForHost)
      : needs_(std::move(needs)), isForHost_(isForHost) {}

  void visitAccesses(AccessVisitor visit) const override {
    for (const Need &need : needs_)
      visit({*need.memory, need.window, need.use});
  }

  bool isForHost() const override { return isForHost_; }

private:
  std::vector<Need> needs_;
  bool isForHost_;
};

class HostCall final : public Migration {
public:
  HostCall(std::function<void()> function, bool isBrief, std::vector<Need> needs)
      : Migration(std::move(needs), true), function_(std::move(function)), isBrief_(isBrief) {}

  bool isBrief() const override { return isBrief_; }

  Progress start(Backend & /*backend*/, Completion & /*completion*/) const override {
    function_();
    return Progress::Done;
  }

private:
  std::function<void()> function_;
  bool isBrief_;
};

class Sequence final : public Command {
public:
  explicit Sequence(std::vector<Ref<Command>> steps) : steps_(std::move(steps)) {}

  void visitAccesses(AccessVisitor visit) const override {
    for (const Ref<Command> &step : steps_)
      step->visitAccesses(visit);
  }

  bool mayUse(std::span<const std::byte> shared) const override {
    return std::ranges::any_of(steps_,
                               [&](const Ref<Command> &step) { return step->mayUse(shared); });
  }

  bool isBrief() const override {
    return steps_.size() <= kMostBriefSteps && std::ranges::all_of(steps_, &Command::isBrief);
  }

  std::span<const Ref<Command>> steps() const override { return steps_; }

private:
  std::vector<Ref<Command>> steps_;
};

} // namespace

Place Operand::resolve(SeparateMemory *space) const {
  if (!memory)
    return {{std::bit_cast<std::byte *>(offset), pitches}, true};
  return {{memory->address(space) + offset, pitches}, false};
}

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): the arena's storage needs no values.
Launch::Launch(const LaunchRequest &request)
    : executable_(request.executable), kernel_(request.kernel) {
  memories_.reserve(kernel_.arguments.size());
  for (const Arguments::Binding &binding : request.arguments.bindings()) {
    if (!binding.isSet || (binding.memory && binding.memoryLifetime.expired()))
      request.context.refuse(
          CL_INVALID_KERNEL_ARGS,
          fmt::format("argument {} ('{}') of kernel '{}' {}", memories_.size(),
                      kernel_.arguments[memories_.size()].name, kernel_.name,
                      binding.isSet ? "is a memory object that has been released" : "is not set"));
    memories_.emplace_back(binding.memory);
    if (binding.shared.start)
      sharedArguments_.push_back(binding.shared);
  }
  for (const Arguments::Binding &binding : request.arguments.executionInfo.addressedBuffers)
    if (!binding.memoryLifetime.expired())
      memories_.emplace_back(binding.memory);
}

bool Launch::mayUse(std::span<const std::byte> shared) const {
  return kernel_.usesDefaultResource ||
         std::ranges::any_of(sharedArguments_, [&](const MemoryExtent &extent) {
           return reaches(extent.start, extent.bytes, shared);
         });
}

void Launch::visitAccesses(AccessVisitor visit) const {
  for (size_t index = 0; index < memories_.size(); ++index) {
    Memory *memory = memories_[index].get();
    if (!memory)
      continue;
    // Kernels do write to buffers that were made read-only, and expect to see it.
    const bool isWritten = index >= kernel_.arguments.size() ||
                           kernel_.arguments[index].isWritten || kernel_.usesDefaultResource;
    visit({*memory, memory->whole(), isWritten ? Use::Update : Use::Read});
  }
}

Ref<Command> makeCopy(Operand to, Operand from, const Extent &size) {
  return make<Copy>(std::move(to), std::move(from), size);
}

Ref<Command> makeFill(Operand to, const Pattern &pattern, const Extent &size) {
  return make<Fill>(std::move(to), pattern, size);
}

Ref<Command> makeMigration(std::vector<Need> needs, bool isForHost) {
  return make<Migration>(std::move(needs), isForHost);
}

Ref<Command> makeHostCall(std::function<void()> function, bool isBrief, std::vector<Need> needs) {
  return make<HostCall>(std::move(function), isBrief, std::move(needs));
}

Ref<Command> makeSequence(std::vector<Ref<Command>> steps) {
  return make<Sequence>(std::move(steps));
}

} // namespace lanewise
