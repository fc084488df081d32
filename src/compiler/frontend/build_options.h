#pragma once

#include "abi/float_mode.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace lanewise {

/// The options of clBuildProgram, clCompileProgram and clLinkProgram.
struct BuildOptions {
  /// 120 for OpenCL C 1.2, and so on.
  unsigned languageVersion = 120;
  /// C++ for OpenCL: 1.0 rests on OpenCL C 2.0, and 2021 on 3.0.
  bool isCxx = false;
  /// Macros, include folders, warnings and maths options, as clang's front end spells them.
  std::vector<std::string> clangArguments;
  FloatMode floatMode;
  /// -cl-denorms-are-zero. It flushes single precision and allows a target to flush double too.
  bool denormsAreZero = false;
  bool relaxedMath = false;
  bool strictAliasing = false;
  bool optimise = true;
  bool debugInfo = false;
  /// Source lines for checked mode and remarks, which need no other debug information.
  bool lineTables = false;
  /// -s: the file that debuggers show as the source.
  std::string sourcePath;
  bool createLibrary = false;
  /// Options of other vendors' compilers, which have no effect.
  std::vector<std::string> ignored;
};

/// Words are separated by white space. Double quotes group, as do single quotes around a path, and
/// a backslash takes the meaning from a quote or a space, unless it ends a Windows folder.
llvm::Expected<BuildOptions> parseBuildOptions(llvm::StringRef text);

} // namespace lanewise
