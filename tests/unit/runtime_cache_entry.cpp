#include "runtime/build/cache_entry.h"

#include <gtest/gtest.h>

using namespace lanewise;

namespace {

Bytes sampleEntry() {
  return writeCacheEntry("key", {.outcome = Outcome::Success, .log = "note", .code = {1, 2, 3}});
}

} // namespace

TEST(CacheEntry, StartsWithItsCodeAndReadsBack) {
  const Bytes entry = sampleEntry();
  EXPECT_EQ(Bytes(entry.begin(), entry.begin() + 3), (Bytes{1, 2, 3}));
  const std::optional<Reply> reply = readCacheEntry("key", entry);
  ASSERT_TRUE(reply);
  EXPECT_EQ(reply->log, "note");
  EXPECT_EQ(reply->code, (Bytes{1, 2, 3}));
}

TEST(CacheEntry, BelongsToOneKey) { EXPECT_FALSE(readCacheEntry("kez", sampleEntry())); }

TEST(CacheEntry, ShowsEveryCutAndEveryChangedByte) {
  const Bytes entry = sampleEntry();
  for (size_t index = 0; index < entry.size(); ++index) {
    Bytes changed = entry;
    changed[index] ^= 0x10;
    EXPECT_FALSE(readCacheEntry("key", changed));
    EXPECT_FALSE(readCacheEntry("key", std::span(entry).first(index)));
  }
}
