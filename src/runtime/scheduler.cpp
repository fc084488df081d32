#include "runtime/scheduler.h"

#include "runtime/host/thread_pool.h"
#include "runtime/support/error.h"
#include "runtime/support/locks.h"

namespace lanewise {

/// Its state lies under Lock::Schedule, which the private methods expect to be held. It keeps one
/// reference to each unfinished job.
class Scheduler {
public:
  Scheduler();

  void submit(Job &job, const Submission &submission);
  /// A pending step of the job has ended.
  void resume(Job &job);
  void enterStream(Job &job);
  void await(Event &event);
  void finish(Queue &queue);
  void awaitUsers(const Context &context, std::span<const std::byte> memory);
  bool endUserEvent(Event &event, cl_int status, bool callsBack);
  static void addCallback(Event &event, cl_int trigger, Callbacks::Function callback);

private:
  /// Jobs in order of arrival, with their number where the workers can see it.
  struct List {
    std::atomic<uint32_t> &length;
    Job *first = nullptr;
    Job **end = &first;

    void append(Job &job);
    /// Removes the first job that `accepts`.
    template <typename Predicate> Job *take(const Predicate &accepts);
  };

  static void link(Job &job, const Submission &submission);
  static bool serves(const Job &job, Event &awaited);
  static bool mayFollowInStream(const Job &job);
  void unlink(Job &job);
  void unblock(Job &job);
  void end(Event &event, cl_int status);
  std::optional<cl_int> perform(Job &job, Guard &guard);
  void execute(Job &job, Guard &guard);
  void workTowards(Event &event);
  void drain();
  void abandonRunning();

  List ready_{backlog().ready};
  List running_{backlog().running};
  /// Counts the jobs that have become ready, for host threads that poll without the lock.
  std::atomic<uint32_t> arrivals_ = 0;
};

namespace {

/// A host may count on a user event's callbacks having run, even when it sets that from another's.
constexpr unsigned kMostNestedUserEvents = 8;

Scheduler &scheduler() {
  static Scheduler &instance = *new Scheduler;
  return instance;
}

bool acceptAny(const Job & /*job*/) { return true; }

} // namespace

void Scheduler::List::append(Job &job) {
  job.nextListed_ = nullptr;
  *end = &job;
  end = &job.nextListed_;
  ++length;
}

template <typename Predicate> Job *Scheduler::List::take(const Predicate &accepts) {
  for (Job **link = &first; *link; link = &(*link)->nextListed_) {
    Job *job = *link;
    if (!accepts(*job))
      continue;
    *link = job->nextListed_;
    if (!*link)
      end = link;
    --length;
    return job;
  }
  return nullptr;
}

Scheduler::Scheduler() {
  backlog().drain = [] { scheduler().drain(); };
  afterFork([this] { abandonRunning(); });
}

void Scheduler::abandonRunning() {
  while (Job *job = running_.take(acceptAny)) {
    // Its operands may be half released, so it is never destroyed.
    job->retain();
    job->isAbandoned_ = true;
    ready_.append(*job);
  }
}

void Scheduler::link(Job &job, const Submission &submission) {
  Queue &queue = job.queue();
  // Nothing may throw once the job is half linked.
  const auto makeRoom = [](Event &blocker) {
    std::vector<Job *> &dependents = blocker.dependents_;
    if (!blocker.hasEnded() && dependents.size() == dependents.capacity())
      dependents.reserve(2 * dependents.size() + 1);
  };
  for (cl_event handle : submission.waitList)
    makeRoom(*static_cast<Event *>(handle));
  if (queue.barrier_)
    makeRoom(*queue.barrier_);

  const auto blockOn = [&job](Event &blocker) {
    job.hasFailedBlocker_ |= blocker.status() < 0;
    std::vector<Job *> &dependents = blocker.dependents_;
    if (!blocker.hasEnded() && (dependents.empty() || dependents.back() != &job)) {
      dependents.push_back(&job);
      ++job.blockers_;
    }
  };
  for (cl_event handle : submission.waitList)
    blockOn(*static_cast<Event *>(handle));

  job.awaitsAllOlder_ = submission.ordering == Ordering::AfterAllOlder ||
                        (queue.properties() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  if (job.awaitsAllOlder_ && queue.newest_)
    ++job.blockers_;
  else if (queue.barrier_)
    blockOn(*queue.barrier_);
  if (submission.isBarrier)
    queue.barrier_ = &job;

  job.sequence_ = ++queue.submissions_;
  job.older_ = std::exchange(queue.newest_, &job);
  if (job.older_)
    job.older_->newer_ = &job;
}

/// Whether all that it waits for is the order of its queue, which the device would keep. Profiling
/// needs the host to see each start.
bool Scheduler::mayFollowInStream(const Job &job) {
  return job.older_ && job.older_->isInStream_ && job.older_->awaitsAllOlder_ &&
         job.awaitsAllOlder_ && job.blockers_ == 1 && job.times_.queued == 0 && job.command_ &&
         job.command_->joinsStream();
}

void Scheduler::enterStream(Job &job) {
  Guard guard = hold(Lock::Schedule);
  job.isInStream_ = job.steps_.empty();
  if (!job.newer_ || !mayFollowInStream(*job.newer_))
    return;
  job.newer_->followsInStream_ = true;
  unblock(*job.newer_);
  guard.unlock();
  announceBacklog();
}

void Scheduler::unlink(Job &job) {
  Queue &queue = job.queue();
  if (queue.barrier_ == &job)
    queue.barrier_ = nullptr;
  if (job.older_)
    job.older_->newer_ = job.newer_;
  (job.newer_ ? job.newer_->older_ : queue.newest_) = job.older_;
  if (!job.older_ && job.newer_ && job.newer_->awaitsAllOlder_ && !job.newer_->followsInStream_)
    unblock(*job.newer_);
}

void Scheduler::unblock(Job &job) {
  if (--job.blockers_ != 0)
    return;
  ready_.append(job);
  ++arrivals_;
}

void Scheduler::end(Event &event, cl_int status) {
  for (Job *dependent : std::exchange(event.dependents_, {})) {
    dependent->hasFailedBlocker_ |= status < 0;
    unblock(*dependent);
  }
  event.status_.store(status, std::memory_order_release);
  if (event.hasSleepers_)
    wakeSleepers(event.status_);
}

/// Does the job's work, without the lock. Returns its final status, unless a step is pending.
std::optional<cl_int> Scheduler::perform(Job &job, Guard &guard) {
  if (job.isAbandoned_)
    return CL_OUT_OF_RESOURCES;
  if (job.hasFailedBlocker_)
    job.result_ = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  else if (!job.isAhead())
    job.status_.store(CL_RUNNING, std::memory_order_relaxed);
  DueCallbacks callbacks(job, job.callbacks_, job.status());
  const bool othersAreReady = ready_.first != nullptr;
  running_.append(job);
  guard.unlock();

  if (othersAreReady)
    announceBacklog();
  callbacks.post();
  const RunningJob running(job);
  const bool hasEnded = job.advance();

  guard.lock();
  if (!hasEnded)
    return std::nullopt;
  running_.take([&job](const Job &other) { return &other == &job; });
  return job.result_;
}

void Scheduler::execute(Job &job, Guard &guard) {
  const std::optional<cl_int> outcome = perform(job, guard);
  if (!outcome)
    return;
  // Events still end in the queue's order, so it comes back here after the older ones.
  if (job.isAhead()) {
    job.followsInStream_ = false;
    job.blockers_ = 1;
    return;
  }
  const cl_int status = *outcome;
  DueCallbacks callbacks(job, job.callbacks_, status);
  if (status < 0 && !job.hasFailedBlocker_ && callbacks.isEmpty())
    job.hasUnseenFailure_ = true;
  unlink(job);
  end(job, status);
  // Later jobs may end before this thread gets to destroy this one.
  if (status < 0 && job.referenceCount() == 1)
    job.passOnUnseenFailure();
  if (callbacks.isEmpty() && job.releaseUnlessLast())
    return;
  guard.unlock();
  callbacks.post();
  job.release();
  guard.lock();
}

void Scheduler::resume(Job &job) {
  Guard guard = hold(Lock::Schedule);
  running_.take([&job](const Job &other) { return &other == &job; });
  // The back end's thread must not wait for transfers, which its own completions may stand behind.
  if (job.hasStepsLeft()) {
    ready_.append(job);
    ++arrivals_;
  } else {
    execute(job, guard);
  }
  guard.unlock();
  if (ready_.length != 0)
    announceBacklog();
}

void Scheduler::drain() {
  Guard guard = hold(Lock::Schedule);
  while (Job *job = ready_.take(acceptAny))
    execute(*job, guard);
}

void Scheduler::submit(Job &job, const Submission &submission) {
  if ((job.queue().properties() & CL_QUEUE_PROFILING_ENABLE) != 0)
    job.times_.queued = now();
  const bool isBrief = job.isBrief();
  std::optional<HostSeat> seat;
  if (submission.isAwaited && !isBrief)
    seat.emplace();
  Guard guard = hold(Lock::Schedule);
  link(job, submission);
  job.retain();
  if (mayFollowInStream(job)) {
    job.followsInStream_ = true;
    job.blockers_ = 0;
  }
  if (job.blockers_ != 0)
    return;
  if (isBrief || submission.isAwaited) {
    execute(job, guard);
  } else {
    ready_.append(job);
    ++arrivals_;
  }
  guard.unlock();
  if (ready_.length != 0)
    announceBacklog();
}

/// A waiting host thread runs only what it waits for: other work might never end.
bool Scheduler::serves(const Job &job, Event &awaited) {
  const Job *target = awaited.asJob();
  return target == &job || (target && &target->queue() == &job.queue() && target->awaitsAllOlder_ &&
                            job.sequence_ < target->sequence_);
}

/// Returns when the event has ended, or this thread can do nothing for it. The lock must not be
/// held.
void Scheduler::workTowards(Event &event) {
  const auto isWanted = [&event](const Job &job) { return serves(job, event); };
  const HostSeat seat;
  uint32_t seen = 0;
  do {
    Guard guard = hold(Lock::Schedule);
    while (Job *job = ready_.take(isWanted))
      execute(*job, guard);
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
  if (const Job *job = event.asJob())
    awaitCallbacksBriefly(job->queue());
}

void Scheduler::finish(Queue &queue) {
  Guard guard = hold(Lock::Schedule);
  Ref<Job> last = queue.newest_;
  guard.unlock();
  if (!last)
    return awaitCallbacksBriefly(queue);
  if (!last->awaitsAllOlder_) {
    last = make<Job>(queue, CL_COMMAND_MARKER);
    submit(*last, {.ordering = Ordering::AfterAllOlder});
  }
  await(*last);
}

void Scheduler::awaitUsers(const Context &context, std::span<const std::byte> memory) {
  std::vector<Ref<Job>> users;
  Guard guard = hold(Lock::Schedule);
  for (const Queue *queue : context.queues_)
    for (Job *job = queue->newest_; job; job = job->older_)
      if (job->mayUse(memory))
        users.emplace_back(job);
  guard.unlock();
  for (const Ref<Job> &job : users)
    await(*job);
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

void Job::complete(cl_int status) noexcept {
  result_ = status;
  if (hasOneArrived_.exchange(true))
    scheduler().resume(*this);
}

void Job::enterStream() noexcept { scheduler().enterStream(*this); }

UserEvent::~UserEvent() { scheduler().endUserEvent(*this, CL_INVALID_EVENT, false); }

void submit(Job &job, const Submission &submission) { scheduler().submit(job, submission); }

void await(Event &event) { scheduler().await(event); }

void finish(Queue &queue) { scheduler().finish(queue); }

void awaitUsers(const Context &context, std::span<const std::byte> memory) {
  scheduler().awaitUsers(context, memory);
}

bool endUserEvent(Event &event, cl_int status) {
  // A callback, or a thread that this wakes, may release the host's last reference.
  const Ref alive(event);
  return scheduler().endUserEvent(event, status, true);
}

void addCallback(Event &event, cl_int trigger, Callbacks::Function callback) {
  Scheduler::addCallback(event, trigger, std::move(callback));
}

} // namespace lanewise
