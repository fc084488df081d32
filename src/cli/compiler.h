// The command line links no LLVM. Like the driver, it asks the compiler process.
#pragma once

#include "abi/messages.h"

namespace lanewise::cli {

/// The language follows from the file's ending: .ll and .bc, .spv, or else OpenCL C.
SourceUnit readSourceUnit(const std::string &path, const std::string &buildOptions);

/// Prints the compiler's log on standard error. If the request fails, throws an Error that says
/// "cannot" and then `action`.
Reply askOrFail(const Request &request, const std::string &action);

} // namespace lanewise::cli
