#include "abi/manifest_io.h"

#include <cstdlib>

using namespace lanewise;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  for (const auto &manifest : {decodeManifest({data, size}),
                               manifestFromJson({reinterpret_cast<const char *>(data), size})})
    if (manifest &&
        !(decodeManifest(encode(*manifest)) && manifestFromJson(manifestToJson(*manifest))))
      std::abort();
  return 0;
}
