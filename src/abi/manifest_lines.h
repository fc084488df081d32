// PTX and SPIR-V have no place for foreign bytes, so they carry the manifest as lines of text: in
// comments, and in OpString instructions. A line is a marker, then part of the CBOR in hexadecimal.
#pragma once

#include "abi/manifest.h"

#include <string_view>

namespace lanewise {

/// Each line is a PTX comment, and ends in a newline.
std::string manifestToLines(const ProgramManifest &manifest);

/// Ignores all other lines. Empty if there is no manifest, or a damaged one.
std::optional<ProgramManifest> manifestFromLines(std::string_view text);

} // namespace lanewise
