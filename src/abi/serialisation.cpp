// Turns the types of schema.h into JSON documents and back, and those into text or CBOR.
#include "abi/manifest_io.h"
#include "abi/message_schema.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <bit>
#include <limits>

namespace lanewise {
namespace {

using Json = nlohmann::ordered_json;
/// An ordered object copies all its members, and theirs, whenever it grows.
using ParsedJson = nlohmann::json;

template <typename T> constexpr bool kIsOptional = false;
template <typename T> constexpr bool kIsOptional<std::optional<T>> = true;
template <typename T> constexpr bool kIsVariant = false;
template <typename... T> constexpr bool kIsVariant<std::variant<T...>> = true;

template <typename T> Json write(const T &value) {
  if constexpr (std::is_integral_v<T> || std::is_same_v<T, std::string>) {
    return value;
  } else if constexpr (std::is_same_v<T, Bytes>) {
    return Json::binary(value);
  } else if constexpr (std::is_enum_v<T>) {
    return schema::names(value).at(static_cast<size_t>(value));
  } else if constexpr (kIsOptional<T>) {
    return value ? write(*value) : Json();
  } else if constexpr (kIsVariant<T>) {
    return Json::array(
        {value.index(), std::visit([](const auto &held) { return write(held); }, value)});
  } else if constexpr (std::ranges::range<T>) {
    Json list = Json::array();
    for (const auto &element : value)
      list.push_back(write(element));
    return list;
  } else {
    Json object = Json::object();
    // One field list serves both directions, so it takes a mutable object.
    T &fields = const_cast<T &>(value); // NOLINT(cppcoreguidelines-pro-type-const-cast)
    size_t count = 0;
    auto tally = [&](const char *, const auto &) { ++count; };
    schema::fields(tally, fields);
    object.get_ref<Json::object_t &>().reserve(count);
    auto visit = [&](const char *name, const auto &field) { object[name] = write(field); };
    schema::fields(visit, fields);
    return object;
  }
}

template <typename T> bool read(ParsedJson &json, T &value);

template <typename Variant, size_t Index = 0>
bool readAlternative(size_t index, ParsedJson &json, Variant &value) {
  if constexpr (Index == std::variant_size_v<Variant>)
    return false;
  else
    return index == Index ? read(json, value.template emplace<Index>())
                          : readAlternative<Variant, Index + 1>(index, json, value);
}

template <typename T> bool readList(ParsedJson &json, T &list) {
  if (!json.is_array())
    return false;
  if constexpr (requires { list.resize(0); })
    list.resize(json.size());
  auto element = json.begin();
  return list.size() == json.size() &&
         std::ranges::all_of(list, [&](auto &value) { return read(*element++, value); });
}

template <typename T> bool readObject(ParsedJson &json, T &value) {
  bool isValid = json.is_object();
  auto visit = [&](const char *name, auto &field) {
    if (const auto found = json.find(name); found != json.end())
      isValid = isValid && read(*found, field);
  };
  schema::fields(visit, value);
  return isValid;
}

template <typename Stored, typename T> bool take(ParsedJson &json, T &value) {
  auto *stored = json.get_ptr<Stored *>();
  if (stored)
    value = std::move(*stored);
  return stored != nullptr;
}

/// Moves strings and bytes out of `json`.
template <typename T> bool read(ParsedJson &json, T &value) {
  if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, std::string>) {
    return take<T>(json, value);
  } else if constexpr (std::is_same_v<T, Bytes>) {
    return take<ParsedJson::binary_t>(json, value);
  } else if constexpr (std::is_unsigned_v<T>) {
    return json.is_number_unsigned() && json.get<uint64_t>() <= std::numeric_limits<T>::max() &&
           take<ParsedJson::number_unsigned_t>(json, value);
  } else if constexpr (std::is_enum_v<T>) {
    constexpr auto names = schema::names(T{});
    std::string name;
    const auto found = read(json, name) ? std::ranges::find(names, name) : names.end();
    value = static_cast<T>(found - names.begin());
    return found != names.end();
  } else if constexpr (kIsOptional<T>) {
    return json.is_null() || read(json, value.emplace());
  } else if constexpr (kIsVariant<T>) {
    size_t index = 0;
    return json.is_array() && json.size() == 2 && read(json[0], index) &&
           readAlternative(index, json[1], value);
  } else if constexpr (std::ranges::range<T>) {
    return readList(json, value);
  } else {
    return readObject(json, value);
  }
}

/// Steps over one CBOR item. nlohmann's reader recurses once for each level of nesting, even within
/// a chunked string, so without this check damaged bytes could overflow the stack.
bool skipCborItem(std::span<const uint8_t> &bytes, unsigned depthLeft) {
  enum Major : uint8_t { ByteString = 2, TextString = 3, Array = 4, Map = 5, Tag = 6 };
  constexpr unsigned kFirstSizedCount = 24;
  constexpr unsigned kLastSizedCount = 27;
  if (bytes.empty() || depthLeft == 0)
    return false;
  const unsigned major = bytes[0] >> 5;
  uint64_t count = bytes[0] & 31;
  const size_t countBytes = count < kFirstSizedCount ? 0 : size_t{1} << (count - kFirstSizedCount);
  if (major == Tag || count > kLastSizedCount || countBytes >= bytes.size())
    return false;
  if (countBytes != 0)
    count = 0;
  for (const uint8_t byte : bytes.subspan(1, countBytes))
    count = count << 8 | byte;
  bytes = bytes.subspan(1 + countBytes);

  if (major < ByteString || major > Map)
    return true;
  if (count > bytes.size())
    return false;
  if (major <= TextString) {
    bytes = bytes.subspan(count);
    return true;
  }
  for (uint64_t left = major == Map ? 2 * count : count; left != 0; --left)
    if (!skipCborItem(bytes, depthLeft - 1))
      return false;
  return true;
}

/// Whether a launcher that trusts the offsets stays inside the argument block.
bool isConsistent(const KernelManifest &kernel) {
  return std::ranges::all_of(kernel.arguments, [&](const Argument &argument) {
    return uint64_t{argument.offset} + argument.size <= kernel.argumentBlockBytes;
  });
}

bool isConsistent(const ProgramManifest &manifest) {
  return std::has_single_bit(manifest.variableAlignment) &&
         std::ranges::all_of(manifest.kernels, [](auto &kernel) { return isConsistent(kernel); });
}

template <typename T> std::optional<T> fromJson(ParsedJson json) {
  T value;
  if (!read(json, value))
    return std::nullopt;
  if constexpr (std::is_same_v<T, ProgramManifest>) {
    if (!isConsistent(value))
      return std::nullopt;
  } else if constexpr (std::is_same_v<T, ProgramImage>) {
    if (!isConsistent(value.manifest))
      return std::nullopt;
  }
  return value;
}

template <typename T> std::optional<T> fromCbor(std::span<const uint8_t> bytes) {
  constexpr unsigned kMaxDepth = 16;
  if (auto rest = bytes; !skipCborItem(rest, kMaxDepth))
    return std::nullopt;
  return fromJson<T>(ParsedJson::from_cbor(bytes.data(), bytes.data() + bytes.size(),
                                           /*strict=*/true,
                                           /*allow_exceptions=*/false));
}

} // namespace

Bytes encode(const Request &request) { return Json::to_cbor(write(request)); }
Bytes encode(const Reply &reply) { return Json::to_cbor(write(reply)); }
Bytes encode(const ProgramManifest &manifest) { return Json::to_cbor(write(manifest)); }
Bytes encode(const ProgramImage &program) { return Json::to_cbor(write(program)); }
Bytes encode(const VariantKey &key) { return Json::to_cbor(write(key)); }
Bytes encode(const TuningRecord &record) { return Json::to_cbor(write(record)); }

std::optional<Request> decodeRequest(const Bytes &bytes) { return fromCbor<Request>(bytes); }
std::optional<Reply> decodeReply(const Bytes &bytes) { return fromCbor<Reply>(bytes); }

std::optional<TuningRecord> decodeTuningRecord(const Bytes &bytes) {
  return fromCbor<TuningRecord>(bytes);
}

std::optional<ProgramManifest> decodeManifest(std::span<const uint8_t> bytes) {
  return fromCbor<ProgramManifest>(bytes);
}

std::optional<ProgramImage> decodeProgramImage(std::span<const uint8_t> bytes) {
  return fromCbor<ProgramImage>(bytes);
}

std::string manifestToJson(const ProgramManifest &manifest, int indent) {
  return write(manifest).dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

std::string jsonString(std::string_view text) {
  return Json(text).dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

} // namespace lanewise
