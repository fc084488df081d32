// A manifest on its own, as GPU binaries carry it and as `lanewise inspect` prints it.
#pragma once

#include "abi/program_image.h"

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace lanewise {

/// On one line if `indent` is negative. Bytes that are not UTF-8 become U+FFFD.
std::string manifestToJson(const ProgramManifest &manifest, int indent = -1);
/// A JSON string, with its quotes.
std::string jsonString(std::string_view text);

/// The same schema in CBOR, which keeps every byte of a string.
Bytes encode(const ProgramManifest &manifest);
std::optional<ProgramManifest> decodeManifest(std::span<const uint8_t> bytes);

Bytes encode(const ProgramImage &program);
std::optional<ProgramImage> decodeProgramImage(std::span<const uint8_t> bytes);

} // namespace lanewise
