// What the compiler refuses to go beyond. docs/compiler.md states these to users.
#pragma once

#include <chrono>
#include <cstdint>

namespace lanewise {

/// For a program, and for each file that it includes.
inline constexpr uint64_t kMaxSourceBytes = 64 << 20;
/// For program-scope variables, and for a kernel's constants. Variants count on these being smaller
/// than kSmallBufferBytes.
inline constexpr uint64_t kMaxStaticDataBytes = 512 << 20;
/// Of parentheses, brackets and braces, each on its own.
inline constexpr unsigned kMaxBracketDepth = 1024;
/// Bounds all other nesting, such as a chain of `else if`.
inline constexpr uint64_t kCompilerStackBytes = 512 << 20;
inline constexpr uint64_t kMaxCompilerMemoryBytes = uint64_t{8} << 30;
/// Processor time for one request.
inline constexpr std::chrono::minutes kMaxCompileTime{10};

} // namespace lanewise
