#pragma once

#include <nlohmann/json.hpp>

namespace lanewise::cli {

using Json = nlohmann::ordered_json;

/// Paths and source lines need not be UTF-8; bytes that are not become U+FFFD.
inline std::string formatJson(const Json &json, int indent = 2) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

} // namespace lanewise::cli
