#include "runtime/build/cache_entry.h"

#include "abi/digest.h"

#include <cstdlib>

using namespace lanewise;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const Bytes input(data, data + size);
  readCacheEntry("k", input);

  // No mutation finds a digest, so seal the input to reach what lies behind that check.
  Bytes sealed = input;
  sealed.push_back('k');
  const std::string digest = contentDigest(sealed);
  sealed.insert(sealed.end(), digest.begin(), digest.end());
  readCacheEntry("k", sealed);

  const auto reply = readCacheEntry("k", writeCacheEntry("k", {.code = input}));
  if (!reply || reply->code != input)
    std::abort();
  return 0;
}
