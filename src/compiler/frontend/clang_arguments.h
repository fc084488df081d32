#pragma once

#include "compiler/frontend/read_unit.h"

namespace lanewise {

/// The command line of clang's front end (-cc1) for a unit in createSourceFileSystem().
std::vector<std::string> clangArguments(const SourceUnit &unit, const BuildOptions &options,
                                        const FrontendTarget &target);

} // namespace lanewise
