// A kernel runs in this process, and the commonest mistake is a range larger than its data. So
// buffers end where an unmapped stretch begins, and a fault there is reported by the argument's
// name.
#pragma once

#include <cstddef>
#include <string>

namespace lanewise::cli {

/// The memory lasts as long as the process.
void *allocateFenced(const std::string &argumentName, size_t bytes);

/// From now on, a fault prints a message and ends the process with status 1.
void reportFaults();

} // namespace lanewise::cli
