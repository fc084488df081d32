#include "runtime/cpu/launch_profile.h"

#include "abi/digest.h"
#include "runtime/build/build_service.h"
#include "runtime/host/settings.h"
#include "runtime/support/files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace lanewise {

std::string describeLaunch(const LaunchContext &context, const std::optional<Extent> &hostGroupSize,
                           const VariantStore &store, const Variant &variant) {
  const auto list = [&](const uint64_t *sizes) {
    return fmt::format("[{}]", fmt::join(sizes, sizes + context.workDimensions, ","));
  };
  std::string fields = fmt::format(
      R"(,"global":{},"local":{},"tuned":{})", list(context.globalSize),
      hostGroupSize ? list(hostGroupSize->data()) : "null", variant.key.effort == Effort::Tuned);
  if (settings().requestDirectory.empty())
    return fields;
  const std::string name = contentDigest(
      asBytes(store.program().digest + store.kernel().name + contentDigest(encode(variant.key))));
  collectRequest(name, [&] { return store.requestFor(variant.key); });
  return fields + fmt::format(R"(,"variant":"{}")", name);
}

} // namespace lanewise
