#pragma once

#include "compiler/cpu/plan/region_code.h"

namespace lanewise::cpu {

/// Which hints for large footprints the code has.
struct StreamHints {
  bool bypassesCache = false;
  bool mayPrefetch = false;
};

/// The tuned variants that are worth timing against this one, each a single change from it. A plan
/// applies to all regions, so `heaviest` proposes them.
std::vector<Rival> proposeRivals(const VariantKey &key, const RegionCode &heaviest,
                                 StreamHints hints);

} // namespace lanewise::cpu
