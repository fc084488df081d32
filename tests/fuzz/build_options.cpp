#include "compiler/frontend/build_options.h"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  auto options = lanewise::parseBuildOptions({reinterpret_cast<const char *>(data), size});
  if (!options && llvm::toString(options.takeError()).empty())
    std::abort();
  return 0;
}
