// Guards for the first use of function-local statics, in place of the C++ runtime's. With those, a
// child that is forked while another thread initialises a static waits for that thread for ever.
#include "runtime/support/locks.h"

#include <unistd.h>

namespace {

/// The Itanium ABI gives a guard 8 bytes, and compiled code tests the first.
struct StaticGuard {
  std::atomic<bool> isInitialised;
  /// The process in which a thread is initialising it, or 0.
  std::atomic<int32_t> owner;
};
static_assert(sizeof(StaticGuard) == 8);

void letGo(StaticGuard &guard) {
  guard.owner = 0;
  lanewise::wakeSleepers(guard.owner);
}

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's --wrap
// names.
extern "C" {

/// Returns whether the caller is to initialise the static.
int __wrap___cxa_guard_acquire(void *bytes) {
  StaticGuard &guard = *static_cast<StaticGuard *>(bytes);
  const pid_t self = getpid();
  while (guard.owner.exchange(self) == self)
    lanewise::sleepWhile(guard.owner, self);
  if (!guard.isInitialised)
    return 1;
  letGo(guard);
  return 0;
}

void __wrap___cxa_guard_release(void *bytes) {
  StaticGuard &guard = *static_cast<StaticGuard *>(bytes);
  guard.isInitialised = true;
  letGo(guard);
}

void __wrap___cxa_guard_abort(void *bytes) { letGo(*static_cast<StaticGuard *>(bytes)); }
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
