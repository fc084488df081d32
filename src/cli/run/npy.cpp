#include "cli/run/npy.h"

#include "cli/command.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cstring>

namespace lanewise::cli {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kVersionBytes = 2;
constexpr size_t kAlignment = 64;

[[noreturn]] void failDamaged() { throw Error("its .npy header is damaged"); }

/// The Python literal that the header's dictionary holds under `key`.
std::string_view headerValue(std::string_view header, std::string_view key) {
  size_t start = 0;
  int depth = 0;
  char quote = 0;
  for (size_t at = 0; at < header.size(); ++at) {
    const char letter = header[at];
    if (quote) {
      at += letter == '\\';
      quote = letter == quote ? '\0' : quote;
    } else if (letter == '\'' || letter == '"') {
      quote = letter;
      if (depth == 1 && !start && header.substr(at + 1).starts_with(std::string(key) + quote))
        start = header.find_first_not_of(": ", at + key.size() + 2);
    } else if (depth == 1 && start && start < at && (letter == ',' || letter == '}')) {
      return header.substr(start, header.find_last_not_of(' ', at - 1) + 1 - start);
    } else {
      depth += (letter == '{' || letter == '[' || letter == '(') -
               (letter == '}' || letter == ']' || letter == ')');
    }
  }
  failDamaged();
}

Shape parseTuple(std::string_view tuple) {
  if (!tuple.starts_with('(') || !tuple.ends_with(')'))
    failDamaged();
  Shape shape;
  for (const std::string_view part : splitAtCommas(tuple.substr(1, tuple.size() - 2))) {
    const size_t first = part.find_first_not_of(' ');
    if (first != std::string_view::npos &&
        std::from_chars(&part[first], part.data() + part.size(), shape.emplace_back()).ec !=
            std::errc())
      failDamaged();
  }
  return shape;
}

/// From a description such as '<f4', with its quotes.
ScalarType parseType(std::string_view description) {
  if (description.size() < 4)
    failDamaged();
  ScalarType type{.kind = description[2], .bytes = 0};
  std::from_chars(&description[3], description.data() + description.size(), type.bytes);
  if (std::string_view("iufbcV").find(type.kind) == std::string_view::npos || type.bytes == 0)
    throw Error(fmt::format("it holds no numbers, but numpy's type {}", description));
  return type;
}

/// The file does not state the size of a struct, but only its fields.
ScalarType structType(std::string_view fields, uint64_t count, uint64_t dataBytes) {
  if (fields.find("'>") != std::string_view::npos || fields.find("'|O'") != std::string_view::npos)
    throw Error("its structs hold Python objects or big-endian numbers");
  return {.kind = 'V', .bytes = std::max<uint64_t>(1, count ? (dataBytes + count - 1) / count : 0)};
}

std::string latin1ToUtf8(std::string_view text) {
  std::string converted;
  for (const uint8_t letter : text) {
    if (letter >= 0x80)
      converted += static_cast<char>(0xc0 | letter >> 6);
    converted += static_cast<char>(letter >= 0x80 ? letter & 0xbf : letter);
  }
  return converted;
}

void swapBytes(Array &array) {
  const uint64_t step = array.type.kind == 'c' ? array.type.bytes / 2 : array.type.bytes;
  for (auto first = array.data.begin(); step > 1 && first != array.data.end(); first += step)
    std::reverse(first, first + step);
}

void convertFromFortranOrder(Array &array) {
  const Shape &shape = array.shape;
  std::vector<uint8_t> ordered(array.data.size());
  for (uint64_t from = 0; from < array.size(); ++from) {
    uint64_t to = 0;
    for (uint64_t axis = 0, rest = from; axis < shape.size(); rest /= shape[axis++])
      to = to * shape[axis] + rest % shape[axis];
    std::memcpy(&ordered[to * array.type.bytes], &array.data[from * array.type.bytes],
                array.type.bytes);
  }
  array.data = std::move(ordered);
}

} // namespace

bool isNpy(std::string_view bytes) { return bytes.starts_with(kMagic); }

Array decodeNpy(std::string_view bytes) {
  const auto take = [&](uint64_t count) {
    if (count > bytes.size())
      throw Error(fmt::format("it is cut short by {} bytes", count - bytes.size()));
    return std::exchange(bytes, bytes.substr(count)).substr(0, count);
  };
  take(kMagic.size());
  const int version = static_cast<uint8_t>(take(kVersionBytes)[0]);
  if (version < 1 || version > 3)
    throw Error(fmt::format("it has .npy version {}, and only 1 to 3 are known", version));
  uint32_t headerBytes = 0;
  const std::string_view length = take(version == 1 ? 2 : 4);
  std::memcpy(&headerBytes, length.data(), length.size());
  const std::string_view header = take(headerBytes);

  Array array{.shape = parseTuple(headerValue(header, "shape"))};
  const std::string_view description = headerValue(header, "descr");
  if (description.starts_with('[')) {
    array.type = structType(description, byteCount(array.shape, 1), bytes.size());
    array.fields = version < 3 ? latin1ToUtf8(description) : std::string(description);
  } else {
    array.type = parseType(description);
  }
  const std::string_view data = take(byteCount(array.shape, array.type.bytes));
  array.data.assign(data.begin(), data.end());
  if (description[1] == '>' && array.type.bytes <= 16 && std::has_single_bit(array.type.bytes))
    swapBytes(array);
  if (headerValue(header, "fortran_order") == "True")
    convertFromFortranOrder(array);
  return array;
}

std::string encodeNpy(const Array &array) {
  const auto [kind, size] = array.type;
  std::string header =
      fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}{}), }}",
                  array.fields.empty() ? fmt::format("'{}{}{}'", size == 1 ? '|' : '<', kind, size)
                                       : array.fields,
                  fmt::join(array.shape, ", "), array.shape.size() == 1 ? "," : "");
  // Version 1 is the one that every reader knows, but its header is short and in Latin-1.
  const bool isPlain = header.size() < 0xf000 && std::ranges::all_of(header, isascii);
  const size_t lengthBytes = isPlain ? 2 : 4;
  const size_t used = kMagic.size() + kVersionBytes + lengthBytes + header.size() + 1;
  header.append(-used % kAlignment, ' ').push_back('\n');

  std::string bytes(kMagic);
  bytes += {isPlain ? '\1' : '\3', '\0'};
  for (size_t place = 0; place < lengthBytes; ++place)
    bytes += static_cast<char>(header.size() >> 8 * place);
  bytes += header;
  return bytes.append(array.data.begin(), array.data.end());
}

} // namespace lanewise::cli
