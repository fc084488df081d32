// Answers requests from the cache where it can, and from the compiler where it must.
#pragma once

#include "abi/messages.h"

namespace lanewise {

/// Covers the request, the compiler's build, the user and, for a variant, the CPU.
std::string cacheKey(const Request &request);

/// Clears `wasCached` if it had to ask the compiler.
Reply serve(Request request, bool *wasCached = nullptr);

} // namespace lanewise
