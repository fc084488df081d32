#include "icd/enqueue.h"

#include "runtime/profile.h"
#include "runtime/support/arithmetic.h"

#include <bit>

namespace lanewise {

Enqueue::Enqueue(cl_command_queue queue, cl_uint waitCount, const cl_event *waitList,
                 cl_event *event)
    : queue_(unwrap<Queue>(queue)),
      waitList_(optionalList(waitCount, waitList, CL_INVALID_EVENT_WAIT_LIST)), event_(event) {
  for (cl_event handle : waitList_)
    require(&unwrap<Event>(handle, CL_INVALID_EVENT_WAIT_LIST).context() == &queue_.context(),
            CL_INVALID_CONTEXT);
}

Memory &Enqueue::memory(cl_mem handle) const {
  Memory &memory = unwrap<Memory>(handle);
  require(&memory.context() == &queue_.context(), CL_INVALID_CONTEXT);
  return memory;
}

Memory &Enqueue::buffer(cl_mem handle) const {
  Memory &found = memory(handle);
  require(found.isBuffer(), CL_INVALID_MEM_OBJECT);
  return found;
}

Image &Enqueue::image(cl_mem handle) const {
  Memory &found = memory(handle);
  require(!found.isBuffer(), CL_INVALID_MEM_OBJECT);
  return static_cast<Image &>(found);
}

void Enqueue::submit(Ref<Command> command, Submission submission) const {
  submission.waitList = waitList_;
  lanewise::submit(*command, submission);
  if (submission.isAwaited) {
    await(*command);
    require(command->revealStatus() == CL_COMPLETE, command->status());
    // Not CL_OUT_OF_RESOURCES, on which libraries quietly try again.
    require(!queue_.takeUnseenFailure(), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  }
  if (event_)
    *event_ = command.leak();
}

void Enqueue::copy(cl_command_type type, Operand to, Operand from, const Extent &size,
                   cl_bool isBlocking) const {
  const char *name = "copy";
  if (bool(to.owner) != bool(from.owner))
    name = to.owner ? "write" : "read";
  auto work = [seats = queue_.device().seats(), to = std::move(to), from = std::move(from), size,
               name] {
    const ProfileSpan span("copy", name, "bytes", volume(size));
    copyBox(seats, to.box, from.box, size);
  };
  submit(make<Action>(queue_, type, volume(size), std::move(work)),
         {.isAwaited = isBlocking != CL_FALSE});
}

void Enqueue::fill(cl_command_type type, Operand to, const Pattern &pattern,
                   const Extent &size) const {
  auto work = [seats = queue_.device().seats(), to = std::move(to), pattern, size] {
    const ProfileSpan span("copy", "fill", "bytes", volume(size));
    fillBox(seats, to.box, pattern, size);
  };
  submit(make<Action>(queue_, type, volume(size), std::move(work)));
}

void Enqueue::mark(cl_command_type type, cl_bool isBlocking) const {
  submit(make<Command>(queue_, type), {.isAwaited = isBlocking != CL_FALSE});
}

void *Enqueue::map(cl_command_type type, Memory &memory, void *address, cl_map_flags flags,
                   cl_bool isBlocking) const {
  checkMapFlags(flags);
  if ((flags & CL_MAP_READ) != 0)
    checkHostReads(memory);
  if ((flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) != 0)
    checkHostWrites(memory);
  submit(make<Action>(queue_, type, 0, [alive = Ref(memory)] {}),
         {.isAwaited = isBlocking != CL_FALSE});
  memory.addMapping(address);
  return address;
}

Operand hostOperand(const void *start, uint64_t rowPitch, uint64_t slicePitch) {
  require(start != nullptr, CL_INVALID_VALUE);
  return {.box = {static_cast<std::byte *>(const_cast<void *>(start)), rowPitch, slicePitch}};
}

Operand bufferOperand(Memory &buffer, uint64_t offset, uint64_t bytes) {
  require(saturatingAdd(offset, bytes) <= buffer.size(), CL_INVALID_VALUE);
  return {{.start = buffer.data() + offset}, buffer};
}

void copyFromHost(Strided to, Strided from, const Extent &size) {
  const ProfileSpan span("copy", "write", "bytes", volume(size));
  copyBox(Device::root().seats(), to, from, size);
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
