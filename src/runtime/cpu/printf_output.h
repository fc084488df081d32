#pragma once

#include "abi/manifest.h"

#include <span>

namespace lanewise {

/// The text of the records that a launch left in its printf buffer. It ends at a damaged record. A
/// conversion that is malformed or has no operand appears as it was written.
std::string formatPrintfRecords(std::span<const PrintfFormat> formats,
                                std::span<const uint8_t> records);

} // namespace lanewise
