// The way into the compiler for every language and target.
#pragma once

#include "abi/messages.h"
#include "compiler/frontend/build_options.h"

#include <llvm/IR/Module.h>

namespace lanewise {

struct FrontendTarget {
  std::string triple = "spir64-unknown-unknown";
  /// The extensions and language features of abi/features.h that this target lacks, and
  /// "__int128" if it lacks that.
  std::vector<std::string> withoutFeatures;
};

/// Gives valid, unoptimised IR in which built-in functions are declarations under their mangled
/// names and kernels are in the form of kernel/kernels.h; or null. Either way it adds to the log,
/// dependencies and isVolatile of `reply`.
std::unique_ptr<llvm::Module> readUnit(const SourceUnit &unit, const BuildOptions &options,
                                       const FrontendTarget &target, llvm::LLVMContext &context,
                                       Reply &reply);

} // namespace lanewise
