#include "abi/digest.h"

#include <cinttypes>
#include <cstdio>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <sys/stat.h>

namespace lanewise {

std::string contentDigest(std::span<const uint8_t> bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  std::string digits(32, '0');
  std::snprintf(digits.data(), digits.size() + 1, "%016" PRIx64 "%016" PRIx64, hash.high64,
                hash.low64);
  return digits;
}

std::string fileStamp(const std::string &path) {
  struct stat status{};
  std::string stamp;
  if (stat(path.c_str(), &status) == 0)
    for (const auto figure : {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec})
      stamp.append(" ").append(std::to_string(figure));
  return stamp;
}

} // namespace lanewise
