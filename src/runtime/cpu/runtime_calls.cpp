#include "runtime/cpu/runtime_calls.h"

#include "runtime/cpu/waiting_groups.h"
#include "runtime/host/pipe.h"
#include "runtime/host/printf_output.h"

namespace lanewise {
namespace {

template <auto Method, typename... Parameters> auto onPipe(void *pipe, Parameters... parameters) {
  return (static_cast<Pipe *>(pipe)->*Method)(parameters...);
}

} // namespace

constinit const RuntimeCalls kRuntimeCalls{
    .print = printFromKernel,
    .stall = onStall,
    .nanoseconds = []() -> uint64_t { return now(); },
    .pipes = {.reserve = onPipe<&Pipe::reserve, uint32_t, uint32_t>,
              .packet = onPipe<&Pipe::packet, uint64_t, uint32_t, uint32_t>,
              .commit = onPipe<&Pipe::commit, uint64_t>,
              .count = onPipe<&Pipe::count>,
              .capacity = onPipe<&Pipe::capacity>}};

} // namespace lanewise
