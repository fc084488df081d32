#pragma once

#include "runtime/build/compiler_process.h"

namespace lanewise {

/// Has a compiler process serve `request`. Several threads may ask at once. If the process dies,
/// another gets the request; if that dies too, or time runs out, the reply's log says so.
Reply askCompiler(const Request &request, Priority priority = Priority::Normal);

/// Ends the compiler processes that have nothing to do. They also end after some idle seconds.
void stopIdleCompilers();

} // namespace lanewise
