#include "runtime/cpu/check/value_range.h"

#include <gtest/gtest.h>

#include <random>

using namespace lanewise;

namespace {

using Result = std::optional<Integer>;

bool has(const ValueRange &range, Integer number) {
  return number >= range.low && number <= range.high &&
         (range.isSingle() || (number - range.low) % range.stride == 0);
}

bool hasModulo(const ValueRange &range, Integer number, unsigned bits) {
  const Integer modulus = Integer{1} << bits;
  for (Integer each = range.low + ((number - range.low) & (modulus - 1)); each <= range.high;
       each += modulus)
    if (has(range, each))
      return true;
  return false;
}

bool isWellFormed(const ValueRange &range) {
  return range.isEmpty() || (range.isSingle() ? range.stride == 0 : has(range, range.high));
}

/// Calls `check(a, b, x, y)` for members x and y of many ranges a and b near multiples of `scale`.
template <typename Check> void forManyMembers(Integer scale, const Check &check) {
  std::mt19937 random(1);
  const auto between = [&](int low, int high) {
    return std::uniform_int_distribution(low, high)(random);
  };
  const auto draw = [&] {
    const Integer low = between(-2, 2) * scale + between(-9, 9);
    const Integer stride = between(1, 8) + (between(0, 3) == 0 ? scale / 4 : 0);
    return ValueRange::from(low, low + between(0, 4) * stride, stride);
  };
  for (int round = 0; round < 3000 && !testing::Test::HasFailure(); ++round) {
    const ValueRange a = draw();
    const ValueRange b = draw();
    for (Integer x = a.low; x <= a.high; x += std::max<Integer>(a.stride, 1))
      for (Integer y = b.low; y <= b.high; y += std::max<Integer>(b.stride, 1))
        check(a, b, x, y);
  }
}

Result when(bool condition, Integer number) { return condition ? Result(number) : std::nullopt; }
bool isShift(Integer amount) { return amount >= 0 && amount < 64; }

struct Operation {
  const char *name;
  ValueRange (*onRanges)(const ValueRange &, const ValueRange &);
  Result (*onNumbers)(Integer, Integer);
};

const Operation kOperations[] = {
    {"add", add, [](Integer x, Integer y) -> Result { return x + y; }},
    {"subtract", subtract, [](Integer x, Integer y) -> Result { return x - y; }},
    {"multiply", multiply,
     [](Integer x, Integer y) -> Result {
       return static_cast<uint64_t>(x) * static_cast<uint64_t>(y);
     }},
    {"divide", divide, [](Integer x, Integer y) { return when(y != 0, x / (y ? y : 1)); }},
    {"remainder", remainder, [](Integer x, Integer y) { return when(y != 0, x % (y ? y : 1)); }},
    {"power", [](const ValueRange &a, const ValueRange &) { return powerOfTwo(a); },
     [](Integer x, Integer) { return when(isShift(x), Integer{1} << (x & 63)); }},
    {"shift", shiftRight, [](Integer x, Integer y) { return when(isShift(y), x >> (y & 63)); }},
    {"and", bitwiseAnd, [](Integer x, Integer y) -> Result { return x & y; }},
    {"or", bitwiseOr, [](Integer x, Integer y) -> Result { return x | y; }},
    {"xor", bitwiseXor, [](Integer x, Integer y) -> Result { return x ^ y; }},
    {"minimum", minimum, [](Integer x, Integer y) -> Result { return std::min(x, y); }},
    {"maximum", maximum, [](Integer x, Integer y) -> Result { return std::max(x, y); }},
    {"join", join, [](Integer x, Integer y) -> Result { return x % 2 ? x : y; }},
    {"at most", atMost, [](Integer x, Integer y) { return when(x <= y, x); }},
    {"at least", atLeast, [](Integer x, Integer y) { return when(x >= y, x); }},
    {"except", except, [](Integer x, Integer y) { return when(x != y, x); }},
};

} // namespace

TEST(ValueRange, ArithmeticKeepsEveryResult) {
  for (const Integer scale : {Integer{0}, Integer{16}, Integer{1} << 31, Integer{1} << 63})
    forManyMembers(scale, [](const ValueRange &a, const ValueRange &b, Integer x, Integer y) {
      for (const Operation &operation : kOperations) {
        const ValueRange range = operation.onRanges(a, b);
        const Result result = operation.onNumbers(x, y);
        ASSERT_TRUE(isWellFormed(range)) << operation.name;
        ASSERT_TRUE(!result || hasModulo(range, *result, 64)) << operation.name;
      }
    });
}

TEST(ValueRange, WrappingKeepsEveryBitPattern) {
  for (const unsigned bits : {1, 4, 6, 32, 64}) {
    const Integer half = Integer{1} << (bits - 1);
    const Integer mask = 2 * half - 1;
    forManyMembers(half, [&](const ValueRange &a, const ValueRange &b, Integer x, Integer y) {
      ASSERT_TRUE(has(asUnsigned(a, bits), x & mask));
      ASSERT_TRUE(has(asSigned(a, bits), ((x + half) & mask) - half));
      ASSERT_TRUE(((x - y) & mask) != 0 || hasModulo(meet(a, b, bits), x, bits));
      const ValueRange wide = widen(a, b, bits);
      ASSERT_TRUE(isWellFormed(wide) && hasModulo(wide, x, bits) && hasModulo(wide, y, bits));
    });
  }
}

TEST(ValueRange, StrideShowsWhereTheLastTileBegins) {
  const ValueRange counter = widen(ValueRange::of(0), ValueRange::of(16), 32);
  EXPECT_TRUE(atMost(counter, ValueRange::of(1023)) == (ValueRange{0, 1008, 16}));
}
