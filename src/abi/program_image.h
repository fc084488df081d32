// What a program binary holds. Users save these, so schema.h freezes their names.
#pragma once

#include "abi/manifest.h"

namespace lanewise {

using Bytes = std::vector<uint8_t>;

enum class BinaryKind : uint8_t { Object, Library, Executable };

/// A program before code generation: LLVM bitcode for spir64, without the built-in library.
struct ProgramImage {
  BinaryKind kind = BinaryKind::Object;
  Bytes bitcode;
  /// Filled in for an executable.
  ProgramManifest manifest;
};

} // namespace lanewise
