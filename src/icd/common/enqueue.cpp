#include "icd/common/enqueue.h"

#include "runtime/host/profile.h"
#include "runtime/host/settings.h"
#include "runtime/host/transfer.h"
#include "runtime/support/arithmetic.h"

#include <bit>

namespace lanewise {

Enqueue::Enqueue(cl_command_queue queue, cl_uint waitCount, const cl_event *waitList,
                 cl_event *event)
    : queue_(unwrap<Queue>(queue)),
      waitList_(optionalList(waitCount, waitList, CL_INVALID_EVENT_WAIT_LIST)), event_(event) {
  require(!queue_.isOnDevice(), CL_INVALID_COMMAND_QUEUE);
  for (cl_event handle : waitList_)
    require(&unwrap<Event>(handle, CL_INVALID_EVENT_WAIT_LIST).context() == &queue_.context(),
            CL_INVALID_CONTEXT);
}

void Enqueue::submit(cl_command_type type, Ref<Command> command, cl_bool isBlocking) const {
  submit(type, std::move(command), {.isAwaited = isBlocking != CL_FALSE});
}

void Enqueue::submit(cl_command_type type, Ref<Command> command, Submission submission) const {
  Ref<Job> job = make<Job>(queue_, type, std::move(command));
  submission.waitList = waitList_;
  lanewise::submit(*job, submission);
  if (submission.isAwaited) {
    await(*job);
    require(job->revealStatus() == CL_COMPLETE, job->status());
    // Not CL_OUT_OF_RESOURCES, on which libraries quietly try again.
    require(!queue_.takeUnseenFailure(), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  }
  if (event_)
    *event_ = job.leak();
}

void *Enqueue::map(cl_command_type type, Memory &memory, const Window &window, cl_map_flags flags,
                   cl_bool isBlocking) const {
  checkMapFlags(flags);
  if ((flags & CL_MAP_READ) != 0)
    checkHostReads(memory);
  if ((flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) != 0)
    checkHostWrites(memory);
  const Use writing = flags == CL_MAP_WRITE_INVALIDATE_REGION ? Use::Overwrite : Use::Update;
  const Use use = flags == CL_MAP_READ ? Use::Read : writing;
  submit(type, makeMigration({{memory, window, use}}, true), isBlocking);
  memory.addMapping({window, use != Use::Read});
  return memory.address() + window.offset;
}

Memory &memoryIn(const Context &context, cl_mem handle) {
  Memory &memory = unwrap<Memory>(handle);
  require(&memory.context() == &context, CL_INVALID_CONTEXT);
  return memory;
}

Memory &bufferIn(const Context &context, cl_mem handle) {
  Memory &found = memoryIn(context, handle);
  require(found.isBuffer(), CL_INVALID_MEM_OBJECT);
  return found;
}

Image &imageIn(const Context &context, cl_mem handle) {
  Memory &found = memoryIn(context, handle);
  require(found.isImage(), CL_INVALID_MEM_OBJECT);
  return static_cast<Image &>(found);
}

Operand hostOperand(const void *start, Pitches pitches) {
  require(start != nullptr, CL_INVALID_VALUE);
  return {nullptr, reinterpret_cast<uintptr_t>(start), pitches};
}

Operand bufferOperand(Memory &buffer, uint64_t offset, uint64_t bytes, Pitches pitches) {
  require(saturatingAdd(offset, bytes) <= buffer.size(), CL_INVALID_VALUE);
  return {buffer, offset, pitches};
}

Ref<Command> copyWithinDevice(Operand to, Operand from, const Extent &size) {
  require(!boxesOverlap(to.resolve().box, from.resolve().box, size), CL_MEM_COPY_OVERLAP);
  return makeCopy(std::move(to), std::move(from), size);
}

void copyFromHost(const Operand &to, const Operand &from, const Extent &size) {
  const ProfileSpan span("copy", "write", "bytes", volume(size));
  copyBox({0, settings().threads}, to.resolve().box, from.resolve().box, size);
}

Extent readTriple(const size_t *values) {
  require(values != nullptr, CL_INVALID_VALUE);
  return {values[0], values[1], values[2]};
}

Extent readRegion(const size_t *region) {
  const Extent size = readTriple(region);
  require(volume(size) != 0, CL_INVALID_VALUE);
  return size;
}

Pattern readPattern(const void *pattern, size_t bytes) {
  require(pattern && std::has_single_bit(bytes) && bytes <= Pattern::kMaxBytes, CL_INVALID_VALUE);
  return {pattern, bytes};
}

void checkHostReads(const Memory &memory) {
  require((memory.flags() & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0,
          CL_INVALID_OPERATION);
}

void checkHostWrites(const Memory &memory) {
  require((memory.flags() & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0,
          CL_INVALID_OPERATION);
}

void checkMapFlags(cl_map_flags flags) {
  require(flags == CL_MAP_WRITE_INVALIDATE_REGION || (flags & ~(CL_MAP_READ | CL_MAP_WRITE)) == 0,
          CL_INVALID_VALUE);
}

void checkMigrationFlags(cl_mem_migration_flags flags) {
  require((flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)) == 0,
          CL_INVALID_VALUE);
}

} // namespace lanewise
