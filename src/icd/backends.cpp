// The one place that lists back ends.
#include "icd/backends.h"

#include "runtime/cpu/backend.h"
#include "runtime/cuda/backend.h"
#include "runtime/host/settings.h"

#include <algorithm>

namespace lanewise {

std::vector<std::unique_ptr<Backend>> makeBackends() {
  std::vector<std::unique_ptr<Backend>> backends;
  if (settings().offersCpu)
    backends.push_back(makeCpuBackend());
  if (settings().offersCuda)
    std::ranges::move(makeCudaBackends(), std::back_inserter(backends));
  return backends;
}

} // namespace lanewise
