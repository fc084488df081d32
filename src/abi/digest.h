#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace lanewise {

/// A 128-bit hash as 32 hexadecimal digits. It detects damage and change, not forgery.
std::string contentDigest(std::span<const uint8_t> bytes);

/// The size and date of a file, for those too large to digest. Empty if there is no such file.
std::string fileStamp(const std::string &path);

} // namespace lanewise
