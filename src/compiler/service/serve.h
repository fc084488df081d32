#pragma once

#include "abi/messages.h"

namespace lanewise {

/// Answers one request. Only the limits of the process, which tools/compiler_main.cpp guards, make
/// it fail in another way than by its reply.
Reply serve(const Request &request);

} // namespace lanewise
