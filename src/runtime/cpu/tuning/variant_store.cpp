#include "runtime/cpu/tuning/variant_store.h"

#include "abi/digest.h"
#include "runtime/build/build_service.h"
#include "runtime/build/cache.h"
#include "runtime/build/target_cpu.h"
#include "runtime/cpu/tuning/build_ahead.h"
#include "runtime/cpu/tuning/variant_keys.h"
#include "runtime/host/profile.h"
#include "runtime/host/settings.h"
#include "runtime/support/error.h"
#include "runtime/support/locks.h"
#include "runtime/support/threads.h"

#include <algorithm>

namespace lanewise {
namespace {

TaskThread &backgroundBuilder() {
  static TaskThread &thread = *new TaskThread("lanewise-build");
  return thread;
}

/// A dump is written only when the compiler runs.
bool mayUseCache() { return settings().dumpDirectory.empty(); }

/// Tuned code that fails leaves the quick code running, and a forced plan must show its faults. The
/// size of a sub-group is promised to the host.
bool mayFallBack(const VariantKey &key, const KernelManifest &kernel) {
  return key.effort == settings().effort.value_or(Effort::Quick) && key.schedule == Schedule{} &&
         !settings().plan && key.lanes > 1 && !kernel.usesSubGroups;
}

Variant load(const VariantKey &key, Reply reply, const std::string &path) {
  auto code = std::make_unique<LoadedCode>(reply.code, path);
  if (!code->entry())
    return {.key = key, .log = "error: cannot load the compiled code: " + code->problem()};
  return {.key = key,
          .info = std::move(reply.variant),
          .entry = code->entry(),
          .code = std::move(code)};
}

} // namespace

VariantStore::VariantStore(std::shared_ptr<const ProgramCode> program, const KernelManifest &kernel)
    : program_(std::move(program)), kernel_(kernel) {}

const Variant *VariantStore::find(const VariantKey &key) const {
  const Guard guard = hold(Lock::Variants);
  const auto found = std::ranges::find(variants_, key, &Variant::key);
  return found == variants_.end() || !found->entry ? nullptr : &*found;
}

const Variant *VariantStore::findQuickFor(const VariantKey &special) const {
  const Guard guard = hold(Lock::Variants);
  const Variant *best = nullptr;
  for (const Variant &variant : variants_)
    if (variant.entry && variant.key.effort == Effort::Quick &&
        serves(variant.key, variant.info, special) && (!best || variant.key.localSize))
      best = &variant;
  return best;
}

void VariantStore::buildAheadOfLaunch(const VariantKey &likely) {
  if (!isUntouched_)
    return;
  Guard guard = hold(Lock::Variants);
  guessedSize_ = likely.localSize;
  ++buildsAhead_;
  guard.unlock();
  guarded([&] { build(likely, Priority::Idle); });
  countDown(buildsAhead_);
}

const Variant *VariantStore::obtainQuickFor(const VariantKey &special) {
  if (const Variant *loaded = findQuickFor(special))
    return loaded;
  isUntouched_ = false;
  Guard guard = hold(Lock::Variants);
  const std::optional<GroupSize> guess = guessedSize_;
  guard.unlock();
  // Whether it serves also depends on whether its code is scalar.
  const std::optional<VariantKey> likely = likelyKey(kernel_, guess);
  if (!likely || !serves(*likely, {.acceptsAnyRows = true}, special))
    return nullptr;
  awaitIdlePriorityWork(buildsAhead_);
  if (*likely != quickKey(special))
    loadIfCached(*likely);
  return findQuickFor(special);
}

const Variant &VariantStore::keep(Variant variant) {
  if (const Variant *faster = find(variant.key))
    return *faster;
  const Guard guard = hold(Lock::Variants);
  return variants_.emplace_front(std::move(variant));
}

const Variant *VariantStore::loadIfCached(const VariantKey &key) {
  if (const Variant *known = find(key))
    return known;
  const ProfileSpan span("build", kernel_.name, "cached", 1);
  std::optional<Variant> variant = fromCache(key);
  return variant && variant->entry ? &keep(std::move(*variant)) : nullptr;
}

const Variant &VariantStore::build(const VariantKey &key, Priority priority) {
  if (const Variant *known = find(key))
    return *known;
  isUntouched_ = false;
  // Two threads may both get here. That wastes a build, but neither can be stranded by a fork.
  return keep(produce(key, priority));
}

void VariantStore::buildInBackground(const VariantKey &key,
                                     std::function<void(const Variant &)> deliver) {
  backgroundBuilder().post([weak = weak_from_this(), key, deliver = std::move(deliver)] {
    if (const auto store = weak.lock())
      deliver(store->build(key));
  });
}

bool VariantStore::isBuildingInBackground() { return backgroundBuilder().isBusy(); }

VariantRequest VariantStore::requestFor(const VariantKey &key) const {
  return {.bitcode = program_->image.bitcode,
          .kernel = kernel_,
          .cpu = targetCpu().name,
          .key = key,
          .dumpDirectory = settings().dumpDirectory};
}

std::string VariantStore::cacheKeyFor(const VariantKey &key) const {
  return cacheKey(VariantRequest{.bitcode = Bytes(program_->digest.begin(), program_->digest.end()),
                                 .kernel = kernel_,
                                 .cpu = targetCpu().name,
                                 .key = key});
}

/// Which variant is fastest also depends on how many threads share the caches.
std::string VariantStore::recordKey() const {
  return contentDigest(asBytes(cacheKeyFor({}) + " tuning " + std::to_string(settings().threads)));
}

TuningRecord VariantStore::loadRecord() const {
  const std::optional<Reply> entry = mayUseCache() ? loadFromCache(recordKey()) : std::nullopt;
  return (entry ? decodeTuningRecord(entry->code) : std::nullopt).value_or(TuningRecord());
}

void VariantStore::saveRecord(const TuningRecord &record) const {
  replaceInCache(recordKey(), {.code = encode(record)});
}

std::optional<Variant> VariantStore::fromCache(const VariantKey &key) const {
  const std::string entry = cacheKeyFor(key);
  std::optional<Reply> reply = mayUseCache() ? loadFromCache(entry) : std::nullopt;
  return reply ? std::optional(load(key, std::move(*reply), loadablePath(entry))) : std::nullopt;
}

Variant VariantStore::produceScalar(const VariantKey &key, Priority priority) const {
  VariantKey scalar = key;
  scalar.schedule.plan = kScalarPlan;
  Variant variant = produce(scalar, priority);
  variant.key = key;
  return variant;
}

Variant VariantStore::produce(const VariantKey &key, Priority priority) const {
  ProfileSpan span("build", kernel_.name, "cached", 1);
  if (std::optional<Variant> cached = fromCache(key))
    return std::move(*cached);
  span.setFigure(0);
  buildAhead(key.localSize);
  Reply reply = askCompiler(requestFor(key), priority);
  if (reply.isCompilerFault && mayFallBack(key, kernel_))
    return produceScalar(key, priority);
  if (reply.outcome != Outcome::Success)
    return {.key = key, .log = std::move(reply.log)};
  const std::string entry = cacheKeyFor(key);
  const bool isOnDisk = storeInCache(entry, reply);
  return load(key, std::move(reply), isOnDisk ? loadablePath(entry) : "");
}

} // namespace lanewise
