// Commands say what a device is to do. One never changes and belongs to no queue, so it can run any
// number of times, even at once. Each run is a Job.
#pragma once

#include "runtime/arguments.h"
#include "runtime/support/function_ref.h"

#include <memory_resource>

namespace lanewise {

/// Where a box lies that a command reads or writes.
struct Operand {
  /// Null for an address that the host gave.
  Ref<Memory> memory;
  /// Into the memory object, or else that address.
  uint64_t offset = 0;
  Pitches pitches;

  /// As a device sees it that works in `space`, or else in the host's memory.
  Place resolve(SeparateMemory *space = nullptr) const;
};

/// One member of a command's read set or write set.
struct Access {
  Memory &memory;
  Window window;
  Use use;
};

using AccessVisitor = FunctionRef<void(const Access &)>;

class Command : public Counted {
public:
  static constexpr std::span<const std::byte> kAnyMemory{};

  /// Reads come before overwrites.
  virtual void visitAccesses(AccessVisitor /*visit*/) const {}
  /// Whether those are the host's accesses, rather than the device's.
  virtual bool isForHost() const { return false; }
  /// Whether it may reach this memory by its address, and not as part of a memory object.
  virtual bool mayUse(std::span<const std::byte> /*shared*/) const { return false; }
  /// Whether handing the work to another thread would cost the host more than starting it.
  virtual bool isBrief() const { return true; }
  /// Whether the device itself holds it back until the work that has entered its stream has ended.
  virtual bool joinsStream() const { return false; }
  /// The accessed memory is where it is needed.
  virtual Progress start(Backend & /*backend*/, Completion & /*completion*/) const {
    return Progress::Done;
  }
  /// What runs one after another in place of this command, if anything.
  virtual std::span<const Ref<Command>> steps() const { return {}; }
};

/// Each back end adds what it needs to start one.
class Launch : public Command {
public:
  void visitAccesses(AccessVisitor visit) const final;
  bool mayUse(std::span<const std::byte> shared) const final;

protected:
  /// Refuses a memory object that has been released.
  explicit Launch(const LaunchRequest &request);

  Executable &executable() const { return *executable_; }
  const KernelManifest &kernel() const { return kernel_; }
  /// One for each argument; null for those of other kinds.
  std::span<const Ref<Memory>> memories() const {
    return std::span(memories_).first(kernel_.arguments.size());
  }
  /// For what lives as long as the launch. Most need no more than this holds in place.
  std::pmr::memory_resource &arena() { return arena_; }

private:
  Ref<Executable> executable_;
  const KernelManifest &kernel_;
  std::array<std::byte, 768> inlineStorage_;
  std::pmr::monotonic_buffer_resource arena_{inlineStorage_.data(), inlineStorage_.size()};
  /// After those of the arguments come the buffers that the kernel reaches through addresses.
  std::pmr::vector<Ref<Memory>> memories_{&arena_};
  std::pmr::vector<MemoryExtent> sharedArguments_{&arena_};
};

Ref<Command> makeCopy(Operand to, Operand from, const Extent &size);
Ref<Command> makeFill(Operand to, const Pattern &pattern, const Extent &size);

/// An access that keeps its object alive.
struct Need {
  Ref<Memory> memory;
  Window window;
  Use use;
};

/// Only brings memory to the device or the host, as a map does.
Ref<Command> makeMigration(std::vector<Need> needs, bool isForHost);
/// Calls a function on the host, which may take any time unless it `isBrief`.
Ref<Command> makeHostCall(std::function<void()> function, bool isBrief,
                          std::vector<Need> needs = {});
/// Of commands that have no steps of their own.
Ref<Command> makeSequence(std::vector<Ref<Command>> steps);

} // namespace lanewise
