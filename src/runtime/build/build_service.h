// Answers requests from the cache where it can, and from the compiler where it must.
#pragma once

#include "abi/messages.h"
#include "runtime/support/function_ref.h"

namespace lanewise {

/// Covers the request, the compiler's build, the user and, for a variant, the CPU.
std::string cacheKey(const Request &request);

/// Clears `wasCached` if it had to ask the compiler.
Reply serve(Request request, bool *wasCached = nullptr);

/// Saves a request in LANEWISE_REQUEST_DIR, unless the name is taken.
void collectRequest(const std::string &name, FunctionRef<Request()> request);

} // namespace lanewise
