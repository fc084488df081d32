#include "runtime/cpu/tuning/build_ahead.h"

#include "runtime/cpu/tuning/variant_keys.h"
#include "runtime/host/settings.h"
#include "runtime/support/locks.h"
#include "runtime/support/threads.h"

#include <algorithm>
#include <utility>

namespace lanewise {
namespace {

/// A host that creates more, such as all kernels of a library, is unlikely to launch them all.
constexpr size_t kMostExpected = 32;

using Stores = std::deque<std::weak_ptr<VariantStore>>;

/// Under Lock::Variants, the oldest first.
Stores &expected() {
  static Stores &stores = *new Stores;
  return stores;
}

struct Build {
  std::weak_ptr<VariantStore> store;
  VariantKey key;
};

/// Likewise, for those that the builders are to take.
std::deque<Build> &queued() {
  static auto &builds = *new std::deque<Build>;
  return builds;
}

/// Hosts tend to launch in the order of creation, so the two ends meet with least waste.
void buildQueued() {
  std::deque<Build> &queue = queued();
  for (Guard guard = hold(Lock::Variants); !queue.empty(); guard.lock()) {
    const Build newest = std::move(queue.back());
    queue.pop_back();
    guard.unlock();
    if (const std::shared_ptr<VariantStore> store = newest.store.lock())
      store->buildAheadOfLaunch(newest.key);
  }
}

using Builders = std::vector<TaskThread *>;

Builders makeBuilders() {
  Builders builders(idlePriorityCompilers());
  std::ranges::generate(builders, [] { return new TaskThread("lanewise-ahead"); });
  return builders;
}

} // namespace

void expectLaunch(const std::shared_ptr<VariantStore> &store) {
  if (settings().threads == 1 || !likelyKey(store->kernel(), GroupSize{1, 1, 1}))
    return;
  Stores &stores = expected();
  const Guard guard = hold(Lock::Variants);
  stores.push_back(store);
  while (stores.size() > kMostExpected)
    stores.pop_front();
}

void buildAhead(const std::optional<GroupSize> &localSize) {
  static Builders &builders = *new Builders(makeBuilders());
  Stores &stores = expected();
  std::deque<Build> &queue = queued();
  Guard guard = hold(Lock::Variants);
  const Stores taken = std::exchange(stores, {});
  guard.unlock();
  std::vector<Build> builds;
  Stores waiting;
  for (const std::weak_ptr<VariantStore> &weak : taken)
    if (const std::shared_ptr<VariantStore> store = weak.lock()) {
      if (std::optional<VariantKey> key = likelyKey(store->kernel(), localSize))
        builds.push_back({weak, std::move(*key)});
      else
        waiting.push_back(weak);
    }
  guard.lock();
  stores.insert(stores.begin(), waiting.begin(), waiting.end());
  std::ranges::move(builds, std::back_inserter(queue));
  guard.unlock();
  for (size_t index = 0; index < std::min(builds.size(), builders.size()); ++index)
    builders[index]->post(buildQueued);
}

} // namespace lanewise
