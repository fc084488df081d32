#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace lanewise {

/// A 128-bit hash as 32 hexadecimal digits. It detects damage and change, not forgery.
std::string contentDigest(std::span<const uint8_t> bytes);

} // namespace lanewise
