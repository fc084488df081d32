// The data that goes into and comes out of a kernel, typed and shaped as numpy would have it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::cli {

struct ScalarType {
  /// numpy's letter: 'i', 'u', 'f', 'b' for bool, 'c' for complex, or 'V' for a struct.
  char kind = 'u';
  uint64_t bytes = 1;

  bool operator==(const ScalarType &) const = default;
  bool isNumber() const { return kind == 'i' || kind == 'u' || kind == 'f'; }
  /// numpy's name, such as "float32".
  std::string name() const;
};

/// An OpenCL C scalar or vector type.
struct ValueType {
  ScalarType scalar;
  uint32_t width = 1;

  /// A vector of three takes the room of four.
  uint32_t storedWidth() const { return width == 3 ? 4 : width; }
};

/// The type, or the pointee, that a manifest names. Empty for void, structs and unions.
std::optional<ValueType> parseValueType(std::string_view name);

using Shape = std::vector<uint64_t>;

/// Throws Error if the product overflows.
uint64_t byteCount(const Shape &shape, uint64_t elementBytes);

/// Little-endian, with the last axis varying fastest.
struct Array {
  ScalarType type;
  Shape shape;
  std::vector<uint8_t> data;
  /// For structs, the fields as a .npy file describes them, in UTF-8.
  std::string fields;

  uint64_t size() const { return data.size() / type.bytes; }
  /// These three need a type that isNumber().
  double number(uint64_t index) const;
  void setNumber(uint64_t index, double value);
  std::string text(uint64_t index) const;
};

Array zeros(ScalarType type, const Shape &shape);

/// Numbers separated by commas. Throws Error, with what is wrong, if one does not fit the type.
Array parseNumbers(std::string_view text, ScalarType type);

/// Lengths separated by commas. Throws Error, with what is wrong, for anything else.
Shape parseShape(std::string_view text);

/// Cuts the last axis to `length`, or pads it with zeros.
Array withLastAxis(const Array &array, uint64_t length);

std::vector<std::string_view> splitAtCommas(std::string_view text);

} // namespace lanewise::cli
