#pragma once

#include "abi/check.h"

#include <array>
#include <optional>
#include <span>

namespace lanewise {

/// What checked mode found, numbered as in the variant's CheckTable.
struct Fault {
  struct Party {
    uint32_t site = 0;
    std::array<uint64_t, 3> globalId{};
  };

  Party culprit;
  uint32_t object = kUnknownObject;
  /// From the start of the object.
  uint64_t offset = 0;
  uint64_t bytes = 0;
  /// For a race, the earlier access.
  std::optional<Party> rival;
};

/// One line, without its end.
std::string describeFault(const Fault &fault, const KernelManifest &kernel, const CheckTable &table,
                          std::span<const ArgumentBounds> bounds,
                          std::span<const ArgumentBounds> allocations);

} // namespace lanewise
