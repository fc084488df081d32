// Answers requests from the cache where it can, and from the compiler where it must.
#pragma once

#include "abi/messages.h"

namespace lanewise {

/// Covers the request, the compiler's build and, for a variant, the CPU.
std::string cacheKey(const Request &request);

Reply serve(Request request);

} // namespace lanewise
