#pragma once

#include "abi/tuning_record.h"
#include "runtime/build/compiler_client.h"
#include "runtime/build/program_code.h"
#include "runtime/cpu/code/loaded_code.h"
#include "runtime/support/clock.h"

#include <atomic>
#include <functional>
#include <list>
#include <memory>

namespace lanewise {

/// One kernel, compiled and loaded for one key. It lives as long as its store.
struct Variant {
  VariantKey key;
  VariantInfo info;
  /// Null if the variant could not be built; `log` then says why.
  KernelEntry entry = nullptr;
  std::string log;
  std::unique_ptr<LoadedCode> code;
};

/// The variants of one kernel. Any thread may call any method, holding no lock.
class VariantStore : public std::enable_shared_from_this<VariantStore> {
public:
  VariantStore(std::shared_ptr<const ProgramCode> program, const KernelManifest &kernel);

  const KernelManifest &kernel() const { return kernel_; }

  /// A loaded quick variant that can run launches with this special key, or null.
  const Variant *findQuickFor(const VariantKey &special) const;
  /// Builds a likely quick variant at idle priority, unless some build has begun.
  void buildAheadOfLaunch(const VariantKey &likely);
  /// As findQuickFor(), but also takes the likely variant from the cache, or from a build ahead
  /// that is under way.
  const Variant *obtainQuickFor(const VariantKey &special);
  /// Null if that would need the compiler.
  const Variant *loadIfCached(const VariantKey &key);
  /// Waits for the cache or the compiler, unless the variant is loaded. A failure is tried again.
  const Variant &build(const VariantKey &key, Priority priority = Priority::Normal);
  /// Returns at once. Another thread calls `deliver` later, unless the store has gone by then.
  void buildInBackground(const VariantKey &key, std::function<void(const Variant &)> deliver);

  static bool isBuildingInBackground();

  /// Empty if the cache has none.
  TuningRecord loadRecord() const;
  void saveRecord(const TuningRecord &record) const;

  VariantRequest requestFor(const VariantKey &key) const;
  const ProgramCode &program() const { return *program_; }

private:
  const Variant *find(const VariantKey &key) const;
  const Variant &keep(Variant variant);
  std::string recordKey() const;
  std::string cacheKeyFor(const VariantKey &key) const;
  /// Stands in for vector code that the compiler could not make.
  Variant produceScalar(const VariantKey &key, Priority priority) const;
  std::optional<Variant> fromCache(const VariantKey &key) const;
  Variant produce(const VariantKey &key, Priority priority) const;

  std::shared_ptr<const ProgramCode> program_;
  const KernelManifest &kernel_;
  std::atomic<bool> isUntouched_ = true;
  std::atomic<int32_t> buildsAhead_ = 0;
  /// That of the build ahead. Under Lock::Variants.
  std::optional<GroupSize> guessedSize_;
  /// The latest first.
  std::list<Variant> variants_;
};

} // namespace lanewise
