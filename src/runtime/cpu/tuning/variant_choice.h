// Decides which variant of a kernel each launch runs.
//
// A kernel starts on a variant that is quick to compile. Its launches fall into families, for each
// of which tuned variants are built in the background and timed (family.h). Those know the sizes
// and arguments that have not changed meanwhile. The cache remembers each family for the next run.
#pragma once

#include "runtime/cpu/code/launch_facts.h"
#include "runtime/cpu/tuning/family.h"

#include <atomic>

namespace lanewise {

/// One for each kernel of a program. Any thread may call any method, holding no lock.
class VariantChooser : public std::enable_shared_from_this<VariantChooser> {
public:
  /// What a launch keeps from its enqueue to its end.
  struct Ticket {
    VariantKey special;
    const Variant *quick = nullptr;
  };

  VariantChooser(std::shared_ptr<const ProgramCode> program, const KernelManifest &kernel);
  VariantChooser(const VariantChooser &) = delete;
  VariantChooser &operator=(const VariantChooser &) = delete;
  ~VariantChooser();

  /// When the host creates the kernel.
  void expect();
  /// When a launch is enqueued. Waits for the compiler only if no loaded variant would serve.
  Ticket prepare(const LaunchFacts &launch);
  /// Waits for the first tuned variant, which may have failed.
  const Variant &buildTuned(const LaunchFacts &launch, const Ticket &ticket);
  /// For a launch, or for its next phase.
  const Variant &pick(const LaunchFacts &launch, const Ticket &ticket);
  /// Whether pick() may change its answer within this much more work.
  bool mayChangeWithin(const LaunchFacts &launch, const Ticket &ticket, Nanoseconds busy);
  void record(const LaunchFacts &launch, const Ticket &ticket, Sample sample);

  const VariantStore &store() const { return *store_; }

private:
  // These need Lock::VariantChoice.
  Family *familyOf(const LaunchFacts &launch, const Ticket &ticket);
  Family *observe(const LaunchFacts &launch, const Ticket &ticket);

  void recall();
  void remember();
  void rememberAtExit();

  std::shared_ptr<VariantStore> store_;
  std::atomic<bool> isExpected_ = false;
  std::atomic<bool> hasRecalled_ = false;
  std::atomic<uint32_t> specialVariants_ = 0;
  /// Some family is past forming, so that launches must look for theirs.
  std::atomic<bool> mayHaveTunedCode_ = false;
  std::atomic<bool> isWorthRemembering_ = false;
  /// Under Lock::VariantChoice.
  std::list<Family> families_;
};

} // namespace lanewise
