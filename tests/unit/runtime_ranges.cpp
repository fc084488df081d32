#include "abi/variant.h"
#include "runtime/cpu/grouping.h"
#include "runtime/support/arithmetic.h"

#include <gtest/gtest.h>

using namespace lanewise;

namespace {

template <typename Check> void forManyRanges(const Check &check) {
  for (const uint32_t threads : {1, 2, 7, 64})
    for (const uint64_t x : {1, 17, 128, 1000, 4097, 1 << 20})
      for (const uint64_t y : {1, 3, 8, 1021})
        for (const uint64_t z : {1, 50})
          check(Extent{x, y, z}, threads);
}

} // namespace

TEST(GroupSizes, TilesKeepTheCompilersPromise) {
  forManyRanges([](const Extent &global, uint32_t threads) {
    const Extent tile =
        chooseGroupSize({.observesGroups = false}, {.global = global}, threads, false);
    EXPECT_TRUE(
        tile[0] == global[0] || tile[0] % kFusedRowMultiple == 0 ||
        (volume(global) < uint64_t{kFusedRowMultiple} * threads && std::has_single_bit(tile[0])));
    uint64_t tiles = 1;
    for (int d = 0; d < 3; ++d) {
      ASSERT_TRUE(tile[d] >= 1 && tile[d] <= global[d]);
      tiles *= divideUp(global[d], tile[d]);
    }
    if (volume(global) >= threads * 1024)
      EXPECT_GE(tiles, threads);
  });
}

TEST(GroupSizes, AFewLongItemsReachEveryThread) {
  const KernelManifest kernel{.observesGroups = false};
  EXPECT_EQ(chooseGroupSize(kernel, {.global = {8, 1, 1}}, 8, true)[0], 1U);
  EXPECT_EQ(chooseGroupSize(kernel, {.global = {100, 1, 1}}, 2, true)[0], 32U);
  // They might be long, but only those that are known to be leave lanes empty.
  EXPECT_EQ(chooseGroupSize(kernel, {.global = {100, 1, 1}}, 2, false)[0], 32U);
  EXPECT_EQ(chooseGroupSize(kernel, {.global = {4, 1, 1}}, 4, false)[0], 4U);
}

TEST(GroupSizes, SuggestionsDivideTheRange) {
  forManyRanges([](const Extent &global, uint32_t threads) {
    const KernelManifest kernel{.privateBytes = 1 << 20};
    const Extent local = suggestLocalSize(kernel, global, threads);
    EXPECT_LE(volume(local), maxGroupItems(kernel));
    for (int d = 0; d < 3; ++d)
      EXPECT_EQ(global[d] % local[d], 0U);
  });
}
