#include "cli/run/array.h"

#include "cli/command.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>

namespace lanewise::cli {
namespace {

/// Calls `use` with a zero of the C++ type that matches `type`.
auto withType(ScalarType type, const auto &use) {
  const auto pick = [&](auto one, auto two, auto four, auto eight) {
    return type.bytes == 1   ? use(one)
           : type.bytes == 2 ? use(two)
           : type.bytes == 4 ? use(four)
                             : use(eight);
  };
  if (type.kind == 'f')
    return pick(_Float16{}, _Float16{}, float{}, double{});
  if (type.kind == 'i')
    return pick(int8_t{}, int16_t{}, int32_t{}, int64_t{});
  return pick(uint8_t{}, uint16_t{}, uint32_t{}, uint64_t{});
}

template <typename T> T load(const Array &array, uint64_t index) {
  T value;
  std::memcpy(&value, &array.data[index * sizeof(T)], sizeof(T));
  return value;
}

template <typename T> void store(Array &array, uint64_t index, T value) {
  std::memcpy(&array.data[index * sizeof(T)], &value, sizeof(T));
}

template <std::integral T> T parseNumber(std::string_view text) {
  const bool isHexadecimal = text.starts_with("0x") || text.starts_with("0X");
  const char *first = text.data() + (isHexadecimal ? 2 : text.starts_with('+'));
  const char *last = text.data() + text.size();
  T value = 0;
  const auto [end, problem] = std::from_chars(first, last, value, isHexadecimal ? 16 : 10);
  if (problem != std::errc() || end != last)
    throw Error(fmt::format("'{}' is not a whole number from {} to {}", text,
                            std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
  return value;
}

template <typename T> T parseNumber(std::string_view text) {
  const std::string terminated(text);
  char *end = nullptr;
  errno = 0;
  const double value = std::strtod(terminated.c_str(), &end);
  const std::string_view rest = end;
  if (end == terminated.c_str() || !(rest.empty() || rest == "f"))
    throw Error(fmt::format("'{}' is not a number", text));
  if (std::isinf(static_cast<double>(static_cast<T>(value))) && (std::isfinite(value) || errno))
    throw Error(fmt::format("'{}' is too large", text));
  return static_cast<T>(value);
}

} // namespace

std::string ScalarType::name() const {
  constexpr std::array kNames{"int", "uint", "float", "complex"};
  const size_t place = std::string_view("iufc").find(kind);
  if (place < kNames.size())
    return fmt::format("{}{}", kNames[place], 8 * bytes);
  return kind == 'b' ? "bool" : "structs";
}

std::optional<ValueType> parseValueType(std::string_view name) {
  constexpr auto kScalars =
      std::to_array<std::pair<std::string_view, ScalarType>>({{"char", {'i', 1}},
                                                              {"uchar", {'u', 1}},
                                                              {"short", {'i', 2}},
                                                              {"ushort", {'u', 2}},
                                                              {"int", {'i', 4}},
                                                              {"uint", {'u', 4}},
                                                              {"long", {'i', 8}},
                                                              {"ulong", {'u', 8}},
                                                              {"half", {'f', 2}},
                                                              {"float", {'f', 4}},
                                                              {"double", {'f', 8}}});
  if (name.ends_with('*'))
    name.remove_suffix(1);
  // Clang writes a vector either way, and an atomic type as _Atomic(int).
  for (const auto &[scalarName, scalar] : kScalars) {
    if (name == scalarName || name == fmt::format("_Atomic({})", scalarName))
      return ValueType{scalar};
    for (const uint32_t width : {2, 3, 4, 8, 16})
      if (name == fmt::format("{}{}", scalarName, width) ||
          name == fmt::format("{} __attribute__((ext_vector_type({})))", scalarName, width))
        return ValueType{scalar, width};
  }
  return std::nullopt;
}

uint64_t byteCount(const Shape &shape, uint64_t elementBytes) {
  uint64_t bytes = elementBytes;
  for (const uint64_t length : shape)
    if (__builtin_mul_overflow(bytes, length, &bytes))
      throw Error("the size is too large");
  return bytes;
}

double Array::number(uint64_t index) const {
  return withType(type, [&]<typename T>(T) { return static_cast<double>(load<T>(*this, index)); });
}

void Array::setNumber(uint64_t index, double value) {
  withType(type, [&]<typename T>(T) { store(*this, index, static_cast<T>(value)); });
}

std::string Array::text(uint64_t index) const {
  return withType(type, [&]<typename T>(T) {
    using Shown = std::conditional_t<std::is_same_v<T, _Float16>, float, T>;
    return fmt::format("{}", static_cast<Shown>(load<T>(*this, index)));
  });
}

Array zeros(ScalarType type, const Shape &shape) {
  return {.type = type, .shape = shape, .data = std::vector<uint8_t>(byteCount(shape, type.bytes))};
}

Array parseNumbers(std::string_view text, ScalarType type) {
  const std::vector<std::string_view> parts = splitAtCommas(text);
  Array array = zeros(type, {parts.size()});
  for (size_t index = 0; index < parts.size(); ++index)
    withType(type, [&]<typename T>(T) { store(array, index, parseNumber<T>(parts[index])); });
  return array;
}

Shape parseShape(std::string_view text) {
  Shape shape;
  for (const std::string_view part : splitAtCommas(text))
    shape.push_back(parseNumber<uint64_t>(part));
  return shape;
}

Array withLastAxis(const Array &array, uint64_t length) {
  Shape shape = array.shape;
  const uint64_t from = std::exchange(shape.back(), length) * array.type.bytes;
  const uint64_t to = length * array.type.bytes;
  Array result = zeros(array.type, shape);
  for (uint64_t row = 0; row * to < result.data.size(); ++row)
    std::memcpy(&result.data[row * to], &array.data[row * from], std::min(from, to));
  return result;
}

std::vector<std::string_view> splitAtCommas(std::string_view text) {
  std::vector<std::string_view> parts;
  for (size_t start = 0; start <= text.size(); start += parts.back().size() + 1)
    parts.push_back(text.substr(start, text.find(',', start) - start));
  return parts;
}

} // namespace lanewise::cli
