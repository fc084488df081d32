// Device-side enqueue. Blocks run one after another, each on all threads, once the kernel that
// enqueued them has ended. That satisfies every flag of enqueue_kernel.
#pragma once

#include "abi/runtime_calls.h"
#include "runtime/build/program_code.h"
#include "runtime/host/allocation.h"
#include "runtime/support/box.h"
#include "runtime/support/clock.h"
#include "runtime/support/function_ref.h"

#include <deque>
#include <map>
#include <mutex>

namespace lanewise {

struct BlockLaunch {
  /// Null for a marker.
  const KernelManifest *kernel = nullptr;
  NDRange range;
  /// The block's captured values.
  Allocation literal;
  std::vector<uint64_t> localBytes;
};

/// Serves one launch of the host's and all its descendants, whatever queues they name.
class DeviceQueue : public RuntimeCalls {
public:
  DeviceQueue(const ProgramManifest &program, uint64_t defaultQueue);

  /// Returns when no block is left. Throws what `run` throws, or if a block can never start.
  void drain(FunctionRef<void(const BlockLaunch &)> run);

private:
  struct Command;
  using CommandRef = std::shared_ptr<Command>;

  /// A block, a marker or a user event. It ends when its own work and its children have.
  struct Command {
    BlockLaunch launch;
    CommandRef parent;
    std::vector<CommandRef> dependents;
    uint32_t blockers = 0;
    uint32_t unfinished = 1;
    bool isUserEvent = false;
    bool hasFailed = false;
    Nanoseconds started = 0;
    Nanoseconds ran = 0;
    Nanoseconds ended = 0;
    /// Where kernels want its times.
    std::vector<void *> captures;
  };

  struct Handle {
    CommandRef command;
    uint32_t references = 1;
  };

  /// Calls a method under the lock, and returns `Failure` if there is no memory.
  template <auto Method, int64_t Failure, typename Result, typename... Parameters>
  static Result call(const RuntimeCalls *self, Parameters... parameters);

  uint64_t defaultQueue() const { return defaultQueue_; }
  int32_t enqueue(uint64_t queue, uint32_t waitCount, const uint64_t *waitList, uint64_t *event,
                  uint32_t block, const BlockRange *range, const void *literal, uint32_t localCount,
                  const uint64_t *localBytes);
  uint32_t query(uint32_t block, BlockQuery query, const BlockRange *range) const;
  uint64_t createEvent();
  uint32_t isValidEvent(uint64_t event) const { return handles_.contains(event) ? 1 : 0; }
  void retainEvent(uint64_t event);
  void releaseEvent(uint64_t event);
  void setEventStatus(uint64_t event, int32_t status);
  void captureTimes(uint64_t event, uint32_t name, void *times);

  uint64_t handleFor(CommandRef command);
  void finishPartOf(CommandRef command);
  static void writeTimes(Command &command);

  /// By the blocks' numbers.
  std::vector<const KernelManifest *> blocks_;
  uint64_t defaultQueue_;

  std::mutex mutex_;
  std::map<uint64_t, Handle> handles_;
  uint64_t lastHandle_ = 0;
  std::deque<CommandRef> ready_;
  /// Those that have not started.
  uint64_t waitingCount_ = 0;
  /// The parent of what is enqueued now; null for the host's kernel.
  CommandRef running_;
};

} // namespace lanewise
