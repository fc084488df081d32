#pragma once

#include "icd/entry.h"
#include "runtime/image.h"
#include "runtime/scheduler.h"

namespace lanewise {

/// A box that a command reads or writes, and the object that it lies in, if any.
struct Operand {
  Strided box;
  Ref<Memory> owner;
};

/// The part that all clEnqueue calls share: the queue, the wait list and the returned event.
class Enqueue {
public:
  Enqueue(cl_command_queue queue, cl_uint waitCount, const cl_event *waitList, cl_event *event);

  Queue &queue() const { return queue_; }

  // Each checks that the object is of that kind and belongs to the queue's context.
  Memory &memory(cl_mem handle) const;
  Memory &buffer(cl_mem handle) const;
  Image &image(cl_mem handle) const;

  void submit(Ref<Command> command, Submission submission = {}) const;
  void copy(cl_command_type type, Operand to, Operand from, const Extent &size,
            cl_bool isBlocking = CL_FALSE) const;
  void fill(cl_command_type type, Operand to, const Pattern &pattern, const Extent &size) const;
  /// A command that has only its place in the queue, as there is no separate device memory.
  void mark(cl_command_type type, cl_bool isBlocking = CL_FALSE) const;
  /// Maps `memory`, and returns `address`.
  void *map(cl_command_type type, Memory &memory, void *address, cl_map_flags flags,
            cl_bool isBlocking) const;

private:
  Queue &queue_;
  std::span<const cl_event> waitList_;
  cl_event *event_;
};

/// Memory of the host's, which must not be null.
Operand hostOperand(const void *start, uint64_t rowPitch = 0, uint64_t slicePitch = 0);
/// `bytes` at `offset`, which must lie within `buffer`.
Operand bufferOperand(Memory &buffer, uint64_t offset, uint64_t bytes);

/// Fills a new object, which no queue knows yet.
void copyFromHost(Strided to, Strided from, const Extent &size);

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
