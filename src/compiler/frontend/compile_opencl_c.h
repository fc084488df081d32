#pragma once

#include "compiler/frontend/read_unit.h"

namespace lanewise {

/// Runs clang in this process. If the result is null, the reply's log says why.
std::unique_ptr<llvm::Module> compileOpenClC(const SourceUnit &unit, const BuildOptions &options,
                                             const FrontendTarget &target,
                                             llvm::LLVMContext &context, Reply &reply);

} // namespace lanewise
