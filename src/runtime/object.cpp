#include "runtime/object.h"

#include "runtime/support/locks.h"

namespace lanewise {

void DestructorCallbacks::add(std::function<void()> callback) {
  const Guard guard = hold(Lock::Objects);
  callbacks_.push_back(std::move(callback));
}

void DestructorCallbacks::run() {
  for (; !callbacks_.empty(); callbacks_.pop_back())
    callbacks_.back()();
}

} // namespace lanewise
