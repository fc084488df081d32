// A built program as the CPU runs it.
#pragma once

#include "runtime/context.h"
#include "runtime/cpu/check/safe_accesses.h"
#include "runtime/cpu/tuning/variant_choice.h"
#include "runtime/cpu/tuning/work_estimate.h"
#include "runtime/host/allocation.h"

#include <mutex>

namespace lanewise {

/// What all kernel objects and launches of one kernel function share.
struct KernelCode {
  KernelCode(const std::shared_ptr<const ProgramCode> &program, const KernelManifest &manifest);

  /// VariantChooser::prepare(). If the build fails, tells `context` why and throws.
  VariantChooser::Ticket prepare(const LaunchFacts &launch, const Context &context);
  /// Under LANEWISE_EFFORT=tuned, has the tuned variant ready for the launch. Fails as prepare().
  void tuneIfForced(const LaunchFacts &launch, const VariantChooser::Ticket &ticket,
                    const Context &context);

  const KernelManifest &manifest;
  std::shared_ptr<VariantChooser> chooser;
  SafeAccessFinder safeAccesses;
  bool usesSyncBuffer;
  uint64_t controlRegister;
  WorkHistory history;

private:
  void requireUsable(const Variant &variant, const Context &context) const;
};

class CpuExecutable final : public Executable {
public:
  explicit CpuExecutable(const std::shared_ptr<const ProgramCode> &code);

  void expectLaunch(const KernelManifest &kernel) override { codeOf(kernel).chooser->expect(); }
  KernelCode &codeOf(const KernelManifest &kernel) {
    return *kernels_[&kernel - manifest().kernels.data()];
  }
  std::byte *variables(const Context &context) override;

private:
  void initialiseVariables(const Context &context);

  /// As in the manifest, with null for its functions that are not kernels.
  std::vector<std::unique_ptr<KernelCode>> kernels_;
  KernelCode *initialiser_ = nullptr;
  std::mutex variablesMutex_;
  Allocation variables_;
};

} // namespace lanewise
