#pragma once

#include "runtime/event.h"
#include "runtime/kernel.h"

namespace lanewise {

/// The command that runs `kernel`, with the arguments that it has now, over a valid `range`. Waits
/// for the compiler if no loaded variant suits the launch.
Ref<Command> makeLaunch(Queue &queue, Kernel &kernel, const NDRange &range, cl_command_type type);

} // namespace lanewise
