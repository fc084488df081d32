#include "runtime/cpu/tuning/build_ahead.h"

#include "runtime/cpu/tuning/variant_keys.h"
#include "runtime/settings.h"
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

bool needsBuild(const std::weak_ptr<VariantStore> &weak) {
  const std::shared_ptr<VariantStore> store = weak.lock();
  return store && store->isUntouched();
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
  static TaskThread &builder = *new TaskThread("lanewise-ahead");
  Stores &waiting = expected();
  Guard guard = hold(Lock::Variants);
  Stores stores = std::exchange(waiting, {});
  guard.unlock();
  // Hosts tend to launch in the order of creation, so the two ends meet with least waste.
  std::ranges::reverse(stores);
  for (const std::weak_ptr<VariantStore> &weak : stores)
    if (needsBuild(weak))
      builder.post([weak] {
        if (const std::shared_ptr<VariantStore> store = weak.lock(); needsBuild(store))
          store->build(*likelyKey(store->kernel()), Priority::Idle);
      });
}

} // namespace lanewise
