#pragma once

#include "runtime/build/compiler_process.h"

namespace lanewise {

/// Has a compiler process serve `request`. Several threads may ask at once. If the process dies,
/// another gets the request; if that dies too, or time runs out, the reply's log says so.
Reply askCompiler(const Request &request, Priority priority = Priority::Normal);

/// How many requests of idle priority may be served at once.
uint32_t idlePriorityCompilers();

/// Waits for `counter` to reach zero, but only while the compilers of idle priority are getting
/// processor time, which on a busy machine they may never.
void awaitIdlePriorityWork(const std::atomic<int32_t> &counter);

/// Ends the compiler processes that have nothing to do. They also end after some idle seconds.
void stopIdleCompilers();

} // namespace lanewise
