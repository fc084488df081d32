#include "runtime/cpu/variant_store.h"

#include "abi/digest.h"
#include "runtime/build/build_service.h"
#include "runtime/build/cache.h"
#include "runtime/build/target_cpu.h"
#include "runtime/cpu/build_ahead.h"
#include "runtime/profile.h"
#include "runtime/settings.h"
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
  return key.effort == settings().effort.value_or(Effort::Quick) && key.plan == kModelPlan &&
         !settings().plan && key.lanes > 1 && !kernel.usesSubGroups;
}

} // namespace

ProgramCode::ProgramCode(ProgramImage image)
    : image(std::move(image)), digest(contentDigest(this->image.bitcode)) {}

VariantStore::VariantStore(std::shared_ptr<const ProgramCode> program, const KernelManifest &kernel)
    : program_(std::move(program)), kernel_(kernel) {}

const Variant *VariantStore::find(const VariantKey &key) const {
  const Guard guard = hold(Lock::Variants);
  const auto found = std::ranges::find(variants_, key, &Variant::key);
  return found == variants_.end() ? nullptr : &*found;
}

const Variant &VariantStore::build(const VariantKey &key, Priority priority) {
  if (const Variant *known = find(key); known && known->entry)
    return *known;
  isUntouched_ = false;
  // Two threads may both get here. That wastes a build, but neither can be stranded by a fork.
  const Nanoseconds start = now();
  Variant variant = produce(key, priority);
  variant.buildTime = now() - start;
  if (const Variant *faster = find(key); faster && faster->entry)
    return *faster;
  const Guard guard = hold(Lock::Variants);
  return variants_.emplace_front(std::move(variant));
}

void VariantStore::buildInBackground(const VariantKey &key,
                                     std::function<void(const Variant &)> deliver) {
  backgroundBuilder().post([weak = weak_from_this(), key, deliver = std::move(deliver)] {
    if (const auto store = weak.lock())
      deliver(store->build(key));
  });
}

VariantRequest VariantStore::requestFor(const VariantKey &key, Bytes bitcode) const {
  return {.bitcode = std::move(bitcode),
          .kernel = kernel_,
          .cpu = targetCpu().name,
          .key = key,
          .dumpDirectory = settings().dumpDirectory};
}

std::string VariantStore::cacheKeyFor(const VariantKey &key) const {
  return cacheKey(requestFor(key, Bytes(program_->digest.begin(), program_->digest.end())));
}

Variant VariantStore::produceScalar(const VariantKey &key, Priority priority) const {
  VariantKey scalar = key;
  scalar.plan = kScalarPlan;
  Variant variant = produce(scalar, priority);
  variant.key = key;
  return variant;
}

Variant VariantStore::produce(const VariantKey &key, Priority priority) const {
  ProfileSpan span("build", kernel_.name, "cached", 1);
  const std::string entry = cacheKeyFor(key);
  std::optional<Reply> reply = mayUseCache() ? loadFromCache(entry) : std::nullopt;
  bool isOnDisk = reply.has_value();
  if (!reply) {
    span.setFigure(0);
    buildAhead();
    const Nanoseconds start = now();
    reply = askCompiler(requestFor(key, program_->image.bitcode), priority);
    reply->variant.compileNanoseconds = now() - start;
    if (reply->isCompilerFault && mayFallBack(key, kernel_))
      return produceScalar(key, priority);
    if (reply->outcome != Outcome::Success)
      return {.key = key, .log = std::move(reply->log)};
    isOnDisk = storeInCache(entry, *reply);
  }
  auto code = std::make_unique<LoadedCode>(reply->code, isOnDisk ? loadablePath(entry) : "");
  if (!code->entry())
    return {.key = key, .log = "error: cannot load the compiled code: " + code->problem()};
  return {.key = key,
          .info = std::move(reply->variant),
          .entry = code->entry(),
          .code = std::move(code)};
}

} // namespace lanewise
