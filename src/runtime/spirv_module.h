// The little that the driver must know of SPIR-V before the compiler has validated it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace lanewise {

/// Whether `bytes` has SPIR-V's header and is a whole number of instructions.
bool looksLikeSpirV(std::span<const uint8_t> bytes);

/// The size of the specialisation constant with this id, if the module has one.
std::optional<size_t> specialisationConstantBytes(std::span<const uint8_t> module, uint32_t id);

} // namespace lanewise
