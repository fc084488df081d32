#pragma once

#include "abi/messages.h"

namespace lanewise {

/// A source that came through the API has no file for a debugger to list. This writes it to one in
/// the temporary folder, readable by its owner only. Empty if that fails.
std::optional<Dependency> saveSourceForDebugger(const Bytes &source);

} // namespace lanewise
