#pragma once

#include "icd/common/entry.h"
#include "runtime/image.h"
#include "runtime/scheduler.h"

namespace lanewise {

/// The part that all clEnqueue calls share: the queue, the wait list and the returned event.
class Enqueue {
public:
  Enqueue(cl_command_queue queue, cl_uint waitCount, const cl_event *waitList, cl_event *event);

  Queue &queue() const { return queue_; }
  Context &context() const { return queue_.context(); }

  /// Without a command, the job only has its place in the queue.
  void submit(cl_command_type type, Ref<Command> command, cl_bool isBlocking = CL_FALSE) const;
  void submit(cl_command_type type, Ref<Command> command, Submission submission) const;
  /// Returns the address of the window's first byte.
  void *map(cl_command_type type, Memory &memory, const Window &window, cl_map_flags flags,
            cl_bool isBlocking) const;

private:
  Queue &queue_;
  std::span<const cl_event> waitList_;
  cl_event *event_;
};

/// The whole of a call that enqueues what `describe` makes of its other parameters.
template <typename Describe, typename... Parameters>
cl_int enqueueCommand(cl_command_queue queue, cl_uint waitCount, const cl_event *waitList,
                      cl_event *event, cl_command_type type, Describe describe,
                      Parameters... parameters) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    enqueue.submit(type, describe(enqueue.context(), parameters...));
  });
}

// Each checks that the object is of that kind and belongs to the context.
Memory &memoryIn(const Context &context, cl_mem handle);
Memory &bufferIn(const Context &context, cl_mem handle);
Image &imageIn(const Context &context, cl_mem handle);

/// Memory of the host's, which must not be null.
Operand hostOperand(const void *start, Pitches pitches = {});
/// `bytes` at `offset`, which must lie within `buffer`.
Operand bufferOperand(Memory &buffer, uint64_t offset, uint64_t bytes, Pitches pitches = {});
/// The two boxes must not overlap.
Ref<Command> copyWithinDevice(Operand to, Operand from, const Extent &size);

/// Fills the host's copy of a new object, which no queue knows yet.
void copyFromHost(const Operand &to, const Operand &from, const Extent &size);

/// Three sizes from the host, which must not be null.
Extent readTriple(const size_t *values);
/// The same, none of which may be zero.
Extent readRegion(const size_t *region);
Pattern readPattern(const void *pattern, size_t bytes);

void checkHostReads(const Memory &memory);
void checkHostWrites(const Memory &memory);
void checkMapFlags(cl_map_flags flags);
void checkMigrationFlags(cl_mem_migration_flags flags);

} // namespace lanewise
