#include "runtime/build/cache_entry.h"

#include "abi/digest.h"
#include "runtime/support/files.h"

#include <algorithm>
#include <cstring>

namespace lanewise {
namespace {

constexpr size_t kDigestBytes = 32;

void append(Bytes &bytes, std::span<const uint8_t> more) {
  bytes.insert(bytes.end(), more.begin(), more.end());
}

std::span<const uint8_t> takeLast(std::span<const uint8_t> &bytes, size_t count) {
  const auto tail = bytes.last(count);
  bytes = bytes.first(bytes.size() - count);
  return tail;
}

} // namespace

Bytes writeCacheEntry(std::string_view key, Reply reply) {
  Bytes bytes = std::exchange(reply.code, {});
  const uint64_t codeBytes = bytes.size();
  append(bytes, encode(reply));
  append(bytes, {reinterpret_cast<const uint8_t *>(&codeBytes), sizeof codeBytes});
  append(bytes, asBytes(key));
  append(bytes, asBytes(contentDigest(bytes)));
  return bytes;
}

std::optional<Reply> readCacheEntry(std::string_view key, std::span<const uint8_t> bytes) {
  uint64_t codeBytes = 0;
  if (bytes.size() < sizeof codeBytes + key.size() + kDigestBytes)
    return std::nullopt;
  const auto digest = takeLast(bytes, kDigestBytes);
  if (!std::ranges::equal(digest, asBytes(contentDigest(bytes))) ||
      !std::ranges::equal(takeLast(bytes, key.size()), asBytes(key)))
    return std::nullopt;
  std::memcpy(&codeBytes, takeLast(bytes, sizeof codeBytes).data(), sizeof codeBytes);
  if (codeBytes > bytes.size())
    return std::nullopt;

  const auto rest = takeLast(bytes, bytes.size() - codeBytes);
  std::optional<Reply> reply = decodeReply(Bytes(rest.begin(), rest.end()));
  if (reply)
    reply->code.assign(bytes.begin(), bytes.end());
  return reply;
}

} // namespace lanewise
