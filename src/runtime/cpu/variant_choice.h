// The policy that decides which variant of a kernel each launch runs.
//
// A kernel starts on a variant that is quick to compile. Once it has run long enough, a tuned one
// is built in the background, specialised on the sizes and arguments that have not changed
// meanwhile.
#pragma once

#include "runtime/cpu/launch_facts.h"
#include "runtime/cpu/plan_race.h"

#include <atomic>

namespace lanewise {

/// One for each kernel of a program. Any thread may call any method, holding no lock.
class VariantChooser {
public:
  VariantChooser(std::shared_ptr<const ProgramCode> program, const KernelManifest &kernel);

  /// When the host creates the kernel.
  void expect();
  /// When a launch is enqueued: a variant that suits it. May wait for the compiler.
  const Variant &prepare(const LaunchFacts &launch);
  /// Waits for the variant that pick() would otherwise come to in time. It may have failed.
  const Variant &buildTuned(const LaunchFacts &launch, const Variant &prepared);
  /// When it is about to run: `prepared`, or a better variant that has since been loaded.
  const Variant &pick(const LaunchFacts &launch, const Variant &prepared);
  /// When it has run: the time that `picked` took, summed over all threads.
  void record(const LaunchFacts &launch, const Variant &prepared, const Variant &picked,
              Nanoseconds busy);
  /// For a launch so long that it should wait for the compiler.
  const Variant &tuneNow(const LaunchFacts &launch, const Variant &prepared);

private:
  /// The launches of one quick variant that agree with `key`.
  struct Family {
    const Variant *quick;
    VariantKey key;
    Nanoseconds busy = 0;
    /// Until there is one, the key forgets whatever changes between launches.
    std::shared_ptr<PlanRace> race;
  };

  Family *raceFor(const LaunchFacts &launch, const Variant &quick);
  Family &observe(const LaunchFacts &launch, const Variant &quick);
  void startRace(Family &family);

  std::shared_ptr<VariantStore> store_;
  std::atomic<bool> isExpected_ = false;
  std::atomic<uint32_t> specialVariants_ = 0;
  std::atomic<uint32_t> raceCount_ = 0;
  /// Under Lock::VariantChoice.
  std::list<Family> families_;
};

} // namespace lanewise
