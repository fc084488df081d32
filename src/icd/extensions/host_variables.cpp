// The two calls through which SYCL reaches a device_global.

#include "icd/common/enqueue.h"
#include "icd/extensions/extensions.h"
#include "runtime/program.h"
#include "runtime/support/arithmetic.h"

#include <algorithm>
#include <cstring>

namespace lanewise {
namespace {

constexpr cl_command_type kReadCommand = 0x418E;
constexpr cl_command_type kWriteCommand = 0x418F;

template <cl_command_type Type>
cl_int enqueueTransfer(cl_command_queue queue, cl_program handle, const char *name,
                       cl_bool isBlocking, size_t size, size_t offset, void *host,
                       cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    const Program &program = unwrap<Program>(handle);
    require(&program.context() == &enqueue.context(), CL_INVALID_CONTEXT);
    const Device &device = enqueue.queue().device();
    const Ref<Executable> executable =
        program.has(device) ? program.executableFor(device) : nullptr;
    require(bool(executable), CL_INVALID_PROGRAM_EXECUTABLE);
    require(name && host, CL_INVALID_VALUE);
    const std::vector<HostVariable> &variables = executable->manifest().hostVariables;
    const auto variable = std::ranges::find(variables, name, &HostVariable::name);
    require(variable != variables.end(), CL_INVALID_ARG_VALUE);
    require(saturatingAdd(offset, size) <= variable->bytes, CL_INVALID_VALUE);
    std::byte *block = executable->variables(enqueue.context());
    require(block != nullptr, CL_INVALID_OPERATION);
    // The executable owns the block.
    auto copy = [executable, place = block + variable->offset + offset, host, size] {
      Type == kReadCommand ? std::memcpy(host, place, size) : std::memcpy(place, host, size);
    };
    enqueue.submit(Type, makeHostCall(std::move(copy), true), isBlocking);
  });
}

} // namespace

void *findVariableCall(std::string_view name) {
  return findCall(
      name, {{"clEnqueueReadGlobalVariableINTEL", addressOf(enqueueTransfer<kReadCommand>)},
             {"clEnqueueWriteGlobalVariableINTEL", addressOf(enqueueTransfer<kWriteCommand>)}});
}

} // namespace lanewise
