// The policy that decides which variant of a kernel each launch runs.
#pragma once

#include "runtime/cpu/launch_facts.h"
#include "runtime/cpu/variant_store.h"
#include "runtime/support/clock.h"

namespace lanewise {

/// One for each kernel of a program. Any thread may call any method, holding no lock.
class VariantChooser {
public:
  VariantChooser(std::shared_ptr<const ProgramCode> program, const KernelManifest &kernel);

  /// When a launch is enqueued: a variant that suits it. May wait for the compiler.
  const Variant &prepare(const LaunchFacts &launch);
  /// When it is about to run: `prepared`, or a better variant that has since been loaded.
  const Variant &pick(const LaunchFacts &launch, const Variant &prepared);
  /// When it has run: the time that `variant` took, summed over all threads.
  void record(const LaunchFacts &launch, const Variant &variant, Nanoseconds busy);

private:
  std::shared_ptr<VariantStore> store_;
  std::atomic<uint32_t> specialVariants_ = 0;
};

} // namespace lanewise
