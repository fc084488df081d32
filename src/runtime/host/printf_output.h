// The text of printf. A conversion that is malformed or has no operand appears as it was written.
#pragma once

#include "abi/manifest.h"
#include "abi/runtime_calls.h"

#include <span>

namespace lanewise {

/// The text of the records that a launch left in a GPU's printf buffer. It ends at a damaged
/// record.
std::string formatPrintfRecords(std::span<const PrintfFormat> formats,
                                std::span<const uint8_t> records);

/// RuntimeCalls::print. The text has left the process, in one piece, when this returns.
int32_t printFromKernel(const char *format, const PrintOperand *operands, ...);

} // namespace lanewise
