#include "runtime/host/printf_output.h"

#include <gtest/gtest.h>

using namespace lanewise;

namespace {

constexpr uint32_t kFormatId = 0x9e3779b9;
constexpr uint32_t kStringId = 7;

template <typename Value> void append(std::vector<uint8_t> &bytes, const Value &value) {
  const auto *start = reinterpret_cast<const uint8_t *>(&value);
  bytes.insert(bytes.end(), start, start + sizeof value);
  bytes.resize((bytes.size() + 3) / 4 * 4);
}

template <typename... Operands> std::string print(const char *text, const Operands &...operands) {
  const PrintfFormat formats[] = {{kFormatId, text, {sizeof operands...}}, {kStringId, "word", {}}};
  std::vector<uint8_t> record;
  append(record, kFormatId);
  (append(record, operands), ...);
  return formatPrintfRecords(formats, record);
}

} // namespace

TEST(PrintfOutput, FormatsScalars) {
  EXPECT_EQ(print("%+05d|%#x|%hhd|%lu", 42, 255, 0x1ff, -1L), "+0042|0xff|-1|18446744073709551615");
  EXPECT_EQ(print("%.2f %g %c 100%%", 1.005, 0.25F, 'z'), "1.00 0.25 z 100%");
  EXPECT_EQ(print("[%-6.3s]", kStringId), "[wor   ]");
}

TEST(PrintfOutput, FormatsVectors) {
  EXPECT_EQ(print("%v3hhd", std::array<int8_t, 4>{-1, 2, -3, 99}), "-1,2,-3");
  EXPECT_EQ(print("%.1v2hf", std::array<uint16_t, 2>{0x3c00, 0xc100}), "1.0,-2.5");
}

TEST(PrintfOutput, LeavesMistakesAsText) {
  EXPECT_EQ(print("%n %*d %v5d %99999d %d %d %", 1), "%n %*d %v5d %99999d 1 %d %");
}

TEST(PrintfOutput, StopsAtAPartialOrUnknownRecord) {
  const PrintfFormat formats[] = {{1, "%d;", {4}}};
  std::vector<uint8_t> records;
  append(records, std::array<uint32_t, 3>{1, 5, 1});
  EXPECT_EQ(formatPrintfRecords(formats, records), "5;");
  append(records, std::array<uint32_t, 4>{6, 0xffffffff, 1, 7});
  EXPECT_EQ(formatPrintfRecords(formats, records), "5;6;");
}
