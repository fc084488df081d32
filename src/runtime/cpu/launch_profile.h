// What the profile says of a launch besides its time.
#pragma once

#include "runtime/cpu/grouping.h"
#include "runtime/cpu/tuning/variant_store.h"

namespace lanewise {

/// Fields for ProfileSpan. If requests are being collected, saves the variant's under the name that
/// the field "variant" gives.
std::string describeLaunch(const LaunchContext &context, const std::optional<Extent> &hostGroupSize,
                           const VariantStore &store, const Variant &variant);

} // namespace lanewise
