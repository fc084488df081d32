#pragma once

#include <cstdlib>
#include <memory>
#include <string>

#include <cxxabi.h>

namespace lanewise::cli {

/// A kernel's name as its author would know it. SYCL names a kernel by a C++ type.
inline std::string demangled(const std::string &name) {
  const std::string symbol = name.starts_with("_ZTS") ? name.substr(4) : name;
  const std::unique_ptr<char, void (*)(void *)> plain(
      name.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)
                             : nullptr,
      std::free);
  return plain ? plain.get() : name;
}

} // namespace lanewise::cli
