#include "runtime/event.h"

namespace lanewise {

cl_int Event::revealStatus() {
  const cl_int current = status();
  if (current < 0)
    hasUnseenFailure_ = false;
  return current;
}

void Command::passOnUnseenFailure() {
  if (hasUnseenFailure_ && hasUnseenFailure_.exchange(false))
    queue_->noteUnseenFailure();
}

} // namespace lanewise
