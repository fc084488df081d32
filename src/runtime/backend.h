// What a kind of device must supply. The objects and the scheduler know nothing else of it.
#pragma once

#include "abi/targets.h"
#include "runtime/build/program_code.h"
#include "runtime/host/shared_memory.h"
#include "runtime/host/topology.h"
#include "runtime/object.h"
#include "runtime/support/box.h"

#include <memory>

namespace lanewise {

class Arguments;
class Context;
class Launch;

struct Capabilities {
  cl_device_type type;
  uint32_t computeUnits;
  uint64_t memoryBytes;
  uint64_t maxAllocationBytes;
  /// For one group.
  uint64_t localBytes;
  uint32_t maxGroupItems;
  /// If not zero, it has unified memory too.
  cl_device_svm_capabilities sharedMemory;
  /// Of a group, in its last dimension.
  uint32_t maxGroupDepth = maxGroupItems;
  /// Says which optional features it lacks.
  const TargetInfo *target = &kTargets.front();
};

/// What only hosts' queries need, and what may be slow to find out.
struct Identity {
  std::string name;
  uint64_t cacheBytes;
};

struct KernelLimits {
  uint32_t groupItems;
  uint32_t subGroupItems;
  /// Groups that are sure to run at once.
  uint32_t concurrentGroups;
};

/// The memory of a device that cannot work in the host's. Transfers have ended when they return,
/// and failures are thrown.
class SeparateMemory {
public:
  virtual std::byte *allocate(uint64_t bytes) = 0;
  virtual void free(std::byte *start) noexcept = 0;
  virtual void upload(std::byte *to, const std::byte *fromHost, uint64_t bytes) = 0;
  virtual void download(std::byte *toHost, const std::byte *from, uint64_t bytes) = 0;
  /// Storage for a block of this kind, aligned to kMemoryAlignment. Null if ordinary memory will
  /// do.
  virtual std::shared_ptr<std::byte> allocateShared(SharedBlock::Kind /*kind*/,
                                                    uint64_t /*bytes*/) {
    return nullptr;
  }

protected:
  ~SeparateMemory() = default;
};

/// What a call that starts work returns, unless it throws ClError.
enum class Progress : uint8_t {
  Done,
  /// Any thread will call the Completion once, perhaps before this call has returned.
  Pending,
};

class Completion {
public:
  /// With CL_COMPLETE or an error.
  virtual void complete(cl_int status) noexcept = 0;
  /// The device has the work, and will end it before any later command that `joinsStream()`. Only
  /// the thread that starts the work may say so, before complete() can be called.
  virtual void enterStream() noexcept = 0;

protected:
  ~Completion() = default;
};

/// A program that a back end has loaded. It serves the sub-devices of that device too.
class Executable : public Counted {
public:
  explicit Executable(std::shared_ptr<const ProgramCode> code) : code_(std::move(code)) {}

  const ProgramManifest &manifest() const { return code_->image.manifest; }
  /// The host has created this kernel, which is one of the manifest's.
  virtual void expectLaunch(const KernelManifest & /*kernel*/) {}
  /// The initialised block of program-scope variables; null if it is not in the host's memory.
  virtual std::byte *variables(const Context & /*context*/) { return nullptr; }

private:
  std::shared_ptr<const ProgramCode> code_;
};

/// A valid launch, with all its arguments set.
struct LaunchRequest {
  const Context &context;
  Executable &executable;
  /// One of the executable's.
  const KernelManifest &kernel;
  const Arguments &arguments;
  const NDRange &range;
  /// The handle that get_default_queue() returns.
  uint64_t defaultQueue = 0;
};

/// One end of a copy.
struct Place {
  Strided box;
  /// It is not in a memory object, but at an address that the host gave.
  bool isHostPointer;
};

/// Any thread may call any method, holding no lock.
class Backend {
public:
  virtual ~Backend() = default;

  virtual Capabilities capabilities() const = 0;
  virtual Identity identity() const = 0;
  virtual uint32_t megahertz() const = 0;
  /// Null if the device works in the host's memory. It lives as long as the process.
  virtual SeparateMemory *separateMemory() { return nullptr; }

  virtual Ref<Executable> load(std::shared_ptr<const ProgramCode> code) = 0;
  /// What keeps the device from running this program, or else empty.
  virtual std::string whyNot(const ProgramManifest & /*program*/) const { return ""; }
  virtual KernelLimits limitsOf(const KernelManifest &kernel) const = 0;
  /// It divides the global size.
  virtual Extent suggestLocalSize(const KernelManifest &kernel, const Extent &global) const = 0;
  /// May wait for the compiler. The command must not outlive this back end.
  virtual Ref<Launch> prepareLaunch(const LaunchRequest &request) = 0;

  virtual Progress copy(const Place &to, const Place &from, const Extent &size,
                        Completion &completion) = 0;
  virtual Progress fill(const Place &to, const Pattern &pattern, const Extent &size,
                        Completion &completion) = 0;
  /// New memory of the host's will be used by this device alone.
  virtual void claim(std::span<std::byte> /*memory*/) {}

  /// The back end of a sub-device with some of the compute units, or null if there can be none.
  virtual std::unique_ptr<Backend> part(uint32_t /*firstUnit*/, uint32_t /*units*/) {
    return nullptr;
  }
  /// How many compute units lie in each domain, in order.
  virtual std::vector<uint32_t> unitsBy(AffinityDomain /*kind*/) const { return {}; }
};

} // namespace lanewise
