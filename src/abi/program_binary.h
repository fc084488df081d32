// The versioned, checksummed container that CL_PROGRAM_BINARIES returns.
#pragma once

#include "abi/program_image.h"

#include <optional>
#include <span>
#include <string>

namespace lanewise {

Bytes writeProgramBinary(const ProgramImage &program);
/// On failure, `problem` says what is wrong with the bytes.
std::optional<ProgramImage> readProgramBinary(std::span<const uint8_t> bytes, std::string &problem);

} // namespace lanewise
