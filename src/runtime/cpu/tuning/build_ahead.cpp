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

/// Likewise, for those that the builders are to take.
Stores &queued() {
  static Stores &stores = *new Stores;
  return stores;
}

/// Hosts tend to launch in the order of creation, so the two ends meet with least waste.
void buildQueued() {
  Stores &queue = queued();
  for (Guard guard = hold(Lock::Variants); !queue.empty(); guard.lock()) {
    const std::weak_ptr<VariantStore> newest = std::move(queue.back());
    queue.pop_back();
    guard.unlock();
    if (const std::shared_ptr<VariantStore> store = newest.lock())
      store->buildAheadOfLaunch();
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
  if (settings().threads == 1 || !likelyKey(store->kernel()))
    return;
  Stores &stores = expected();
  const Guard guard = hold(Lock::Variants);
  stores.push_back(store);
  if (stores.size() > kMostExpected)
    stores.pop_front();
}

void buildAhead() {
  static Builders &builders = *new Builders(makeBuilders());
  Stores &stores = expected();
  Stores &queue = queued();
  Guard guard = hold(Lock::Variants);
  const size_t added = stores.size();
  std::ranges::move(std::exchange(stores, {}), std::back_inserter(queue));
  guard.unlock();
  for (size_t index = 0; index < std::min(added, builders.size()); ++index)
    builders[index]->post(buildQueued);
}

} // namespace lanewise
