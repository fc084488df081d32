#include "abi/manifest_io.h"

#include <cstdlib>

using namespace lanewise;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (const auto manifest = decodeManifest({data, size}))
    if (!decodeManifest(encode(*manifest)) || manifestToJson(*manifest).empty())
      std::abort();
  return 0;
}
