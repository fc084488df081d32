#include "runtime/scheduler.h"

#include "runtime/support/error.h"
#include "runtime/support/locks.h"

namespace lanewise {

/// Its state lies under Lock::Schedule, which the private methods expect to be held. It keeps one
/// reference to each unfinished command.
class Scheduler {
public:
  Scheduler();

  void submit(Command &command, const Submission &submission);
  void await(Event &event);
  void finish(Queue &queue);
  bool endUserEvent(Event &event, cl_int status, bool callsBack);
  static void addCallback(Event &event, cl_int trigger, Callbacks::Function callback);

private:
  /// Commands in order of arrival, with their number where the workers can see it.
  struct List {
    std::atomic<uint32_t> &length;
    Command *first = nullptr;
    Command **end = &first;

    void append(Command &command);
    /// Removes the first command that `accepts`.
    template <typename Predicate> Command *take(const Predicate &accepts);
  };

  static void link(Command &command, const Submission &submission);
  static bool serves(const Command &command, Event &awaited);
  void unlink(Command &command);
  void unblock(Command &command);
  void end(Event &event, cl_int status);
  cl_int perform(Command &command, Guard &guard);
  void execute(Command &command, Guard &guard);
  void workTowards(Event &event);
  void drain();
  void abandonRunning();

  List ready_{backlog().ready};
  List running_{backlog().running};
  /// Counts the commands that have become ready, for host threads that poll without the lock.
  std::atomic<uint32_t> arrivals_ = 0;
};

namespace {

/// A host may count on a user event's callbacks having run, even when it sets that from another's.
constexpr unsigned kMostNestedUserEvents = 8;

Scheduler &scheduler() {
  static Scheduler &instance = *new Scheduler;
  return instance;
}

bool acceptAny(const Command & /*command*/) { return true; }

} // namespace

void Scheduler::List::append(Command &command) {
  command.nextListed_ = nullptr;
  *end = &command;
  end = &command.nextListed_;
  ++length;
}

template <typename Predicate> Command *Scheduler::List::take(const Predicate &accepts) {
  for (Command **link = &first; *link; link = &(*link)->nextListed_) {
    Command *command = *link;
    if (!accepts(*command))
      continue;
    *link = command->nextListed_;
    if (!*link)
      end = link;
    --length;
    return command;
  }
  return nullptr;
}

Scheduler::Scheduler() {
  backlog().drain = [] { scheduler().drain(); };
  afterFork([this] { abandonRunning(); });
}

void Scheduler::abandonRunning() {
  while (Command *command = running_.take(acceptAny)) {
    // Its operands may be half released, so it is never destroyed.
    command->retain();
    command->isAbandoned_ = true;
    ready_.append(*command);
  }
}

void Scheduler::link(Command &command, const Submission &submission) {
  Queue &queue = command.queue();
  // Nothing may throw once the command is half linked.
  const auto makeRoom = [](Event &blocker) {
    std::vector<Command *> &dependents = blocker.dependents_;
    if (!blocker.hasEnded() && dependents.size() == dependents.capacity())
      dependents.reserve(2 * dependents.size() + 1);
  };
  for (cl_event handle : submission.waitList)
    makeRoom(*static_cast<Event *>(handle));
  if (queue.barrier_)
    makeRoom(*queue.barrier_);

  const auto blockOn = [&command](Event &blocker) {
    command.hasFailedBlocker_ |= blocker.status() < 0;
    std::vector<Command *> &dependents = blocker.dependents_;
    if (!blocker.hasEnded() && (dependents.empty() || dependents.back() != &command)) {
      dependents.push_back(&command);
      ++command.blockers_;
    }
  };
  for (cl_event handle : submission.waitList)
    blockOn(*static_cast<Event *>(handle));

  command.awaitsAllOlder_ = submission.ordering == Ordering::AfterAllOlder ||
                            (queue.properties() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  if (command.awaitsAllOlder_ && queue.newest_)
    ++command.blockers_;
  else if (queue.barrier_)
    blockOn(*queue.barrier_);
  if (submission.isBarrier)
    queue.barrier_ = &command;

  command.sequence_ = ++queue.submissions_;
  command.older_ = std::exchange(queue.newest_, &command);
  if (command.older_)
    command.older_->newer_ = &command;
}

void Scheduler::unlink(Command &command) {
  Queue &queue = command.queue();
  if (queue.barrier_ == &command)
    queue.barrier_ = nullptr;
  if (command.older_)
    command.older_->newer_ = command.newer_;
  (command.newer_ ? command.newer_->older_ : queue.newest_) = command.older_;
  if (!command.older_ && command.newer_ && command.newer_->awaitsAllOlder_)
    unblock(*command.newer_);
}

void Scheduler::unblock(Command &command) {
  if (--command.blockers_ != 0)
    return;
  ready_.append(command);
  ++arrivals_;
}

void Scheduler::end(Event &event, cl_int status) {
  for (Command *dependent : std::exchange(event.dependents_, {})) {
    dependent->hasFailedBlocker_ |= status < 0;
    unblock(*dependent);
  }
  event.status_.store(status, std::memory_order_release);
  if (event.hasSleepers_)
    wakeSleepers(event.status_);
}

/// Does the command's work, without the lock, and returns its final status.
cl_int Scheduler::perform(Command &command, Guard &guard) {
  if (command.isAbandoned_)
    return CL_OUT_OF_RESOURCES;
  const bool mayRun = !command.hasFailedBlocker_;
  if (mayRun)
    command.status_.store(CL_RUNNING, std::memory_order_relaxed);
  DueCallbacks callbacks(command, command.callbacks_, command.status());
  const bool othersAreReady = ready_.first != nullptr;
  running_.append(command);
  guard.unlock();

  if (othersAreReady)
    announceBacklog();
  callbacks.post();
  const RunningCommand running(command);
  Command::Times &times = command.times_;
  times.started = times.queued != 0 ? now() : 0;
  const cl_int status = mayRun ? guarded([&command] { command.run(); })
                               : CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  times.ended = times.queued != 0 ? now() : 0;
  // Before the event ends, so that a host that then releases a buffer has freed it.
  command.releaseOperands();

  guard.lock();
  running_.take([&command](const Command &other) { return &other == &command; });
  return status;
}

void Scheduler::execute(Command &command, Guard &guard) {
  const cl_int status = perform(command, guard);
  DueCallbacks callbacks(command, command.callbacks_, status);
  if (status < 0 && !command.hasFailedBlocker_ && callbacks.isEmpty())
    command.hasUnseenFailure_ = true;
  unlink(command);
  end(command, status);
  // Later commands may end before this thread gets to destroy this one.
  if (status < 0 && command.referenceCount() == 1)
    command.passOnUnseenFailure();
  if (callbacks.isEmpty() && command.releaseUnlessLast())
    return;
  guard.unlock();
  callbacks.post();
  command.release();
  guard.lock();
}

void Scheduler::drain() {
  Guard guard = hold(Lock::Schedule);
  while (Command *command = ready_.take(acceptAny))
    execute(*command, guard);
}

void Scheduler::submit(Command &command, const Submission &submission) {
  if ((command.queue().properties() & CL_QUEUE_PROFILING_ENABLE) != 0)
    command.times_.queued = now();
  const bool isBrief = command.isBrief();
  std::optional<HostSeat> seat;
  if (submission.isAwaited && !isBrief)
    seat.emplace();
  Guard guard = hold(Lock::Schedule);
  link(command, submission);
  command.retain();
  if (command.blockers_ != 0)
    return;
  if (isBrief || submission.isAwaited) {
    execute(command, guard);
  } else {
    ready_.append(command);
    ++arrivals_;
  }
  guard.unlock();
  if (ready_.length != 0)
    announceBacklog();
}

/// A waiting host thread runs only what it waits for: other work might never end.
bool Scheduler::serves(const Command &command, Event &awaited) {
  const Command *target = awaited.asCommand();
  return target == &command || (target && &target->queue() == &command.queue() &&
                                target->awaitsAllOlder_ && command.sequence_ < target->sequence_);
}

/// Returns when the event has ended, or this thread can do nothing for it. The lock must not be
/// held.
void Scheduler::workTowards(Event &event) {
  const auto isWanted = [&event](const Command &command) { return serves(command, event); };
  const HostSeat seat;
  uint32_t seen = 0;
  do {
    Guard guard = hold(Lock::Schedule);
    while (Command *command = ready_.take(isWanted))
      execute(*command, guard);
    seen = arrivals_;
    guard.unlock();
    if (ready_.length != 0)
      announceBacklog();
  } while (seat.helpUntil([&] { return event.hasEnded() || arrivals_ != seen; }, isWanted) &&
           !event.hasEnded());
}

void Scheduler::await(Event &event) {
  while (!event.hasEnded()) {
    workTowards(event);
    if (event.hasEnded())
      break;
    Guard guard = hold(Lock::Schedule);
    event.hasSleepers_ = true;
    const cl_int status = event.status();
    guard.unlock();
    if (status > CL_COMPLETE)
      sleepWhile(event.status_, status);
  }
  if (const Command *command = event.asCommand())
    awaitCallbacksBriefly(command->queue());
}

void Scheduler::finish(Queue &queue) {
  Guard guard = hold(Lock::Schedule);
  Ref<Command> last = queue.newest_;
  guard.unlock();
  if (!last)
    return awaitCallbacksBriefly(queue);
  if (!last->awaitsAllOlder_) {
    last = make<Command>(queue, CL_COMMAND_MARKER);
    submit(*last, {.ordering = Ordering::AfterAllOlder});
  }
  await(*last);
}

bool Scheduler::endUserEvent(Event &event, cl_int status, bool callsBack) {
  Guard guard = hold(Lock::Schedule);
  if (event.hasEnded())
    return false;
  Callbacks callbacks = event.callbacks_.takeDue(status);
  end(event, status);
  guard.unlock();
  if (ready_.length != 0)
    announceBacklog();
  if (callsBack)
    callOrPost(event, std::move(callbacks), status, kMostNestedUserEvents);
  return true;
}

void Scheduler::addCallback(Event &event, cl_int trigger, Callbacks::Function callback) {
  Guard guard = hold(Lock::Schedule);
  const cl_int status = event.status();
  if (status > trigger) {
    event.callbacks_.add(trigger, std::move(callback));
    return;
  }
  guard.unlock();
  Callbacks due;
  due.add(trigger, std::move(callback));
  callOrPost(event, std::move(due), event.revealStatus(), 1);
}

UserEvent::~UserEvent() { scheduler().endUserEvent(*this, CL_INVALID_EVENT, false); }

void submit(Command &command, const Submission &submission) {
  scheduler().submit(command, submission);
}

void await(Event &event) { scheduler().await(event); }

void finish(Queue &queue) { scheduler().finish(queue); }

bool endUserEvent(Event &event, cl_int status) {
  // A callback, or a thread that this wakes, may release the host's last reference.
  const Ref alive(event);
  return scheduler().endUserEvent(event, status, true);
}

void addCallback(Event &event, cl_int trigger, Callbacks::Function callback) {
  Scheduler::addCallback(event, trigger, std::move(callback));
}

} // namespace lanewise
