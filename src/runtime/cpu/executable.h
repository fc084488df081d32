// A built program as the CPU runs it.
#pragma once

#include "runtime/allocation.h"
#include "runtime/check/safe_accesses.h"
#include "runtime/context.h"
#include "runtime/cpu/tuning/variant_choice.h"
#include "runtime/cpu/tuning/work_estimate.h"

#include <deque>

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
  uint32_t controlRegister;
  WorkHistory history;

private:
  void requireUsable(const Variant &variant, const Context &context) const;
};

class Executable : public Counted {
public:
  explicit Executable(std::shared_ptr<const ProgramCode> code);

  const ProgramManifest &manifest() const { return code_->image.manifest; }
  /// Those that the host can see.
  std::deque<KernelCode> &kernels() { return kernels_; }
  /// The block of program-scope variables, which the first call fills. Null if there are none.
  void *variables(const Context &context);

private:
  void initialiseVariables(const Context &context);

  std::shared_ptr<const ProgramCode> code_;
  std::deque<KernelCode> kernels_;
  std::optional<KernelCode> initialiser_;
  std::mutex variablesMutex_;
  Allocation variables_;
};

} // namespace lanewise
