// The host's callbacks on events, and the thread that calls those of commands.
#pragma once

#include "runtime/support/opencl.h"

#include <functional>
#include <vector>

namespace lanewise {

class Job;
class Event;
class Queue;

/// Its owner keeps threads apart.
class Callbacks {
public:
  using Function = std::function<void(cl_int status)>;

  bool isEmpty() const { return entries_.empty(); }
  void add(cl_int trigger, Function function);
  /// Removes and returns those that are due once the event has `status`.
  Callbacks takeDue(cl_int status) noexcept;
  void call(cl_int status) const;

private:
  struct Entry {
    cl_int trigger;
    Function function;
  };

  std::vector<Entry> entries_;
};

/// The callbacks of a command that fall due at one status. Made under Lock::Schedule, before the
/// host can see that status, and posted after the lock is released.
class DueCallbacks {
public:
  DueCallbacks(Job &job, Callbacks &pending, cl_int status);

  bool isEmpty() const { return callbacks_.isEmpty(); }
  void post();

private:
  Job &job_;
  Callbacks callbacks_;
  cl_int status_;
};

/// Calls now, unless this thread is already inside `mostNested` callbacks. Each could enqueue the
/// next step and so cause the next callback, without end; the callbacks' thread then takes over.
void callOrPost(Event &event, Callbacks callbacks, cl_int status, unsigned mostNested);

/// Many hosts assume that callbacks have run when a wait returns. That cannot be promised, since
/// one may need a lock that the waiting thread holds, but this short wait makes it so in practice.
void awaitCallbacksBriefly(Queue &queue);

} // namespace lanewise
