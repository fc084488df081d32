// The one place that lists back ends.
#include "icd/backends.h"

#include "runtime/cpu/backend.h"

namespace lanewise {

std::vector<std::unique_ptr<Backend>> makeBackends() {
  std::vector<std::unique_ptr<Backend>> backends;
  backends.push_back(makeCpuBackend());
  return backends;
}

} // namespace lanewise
