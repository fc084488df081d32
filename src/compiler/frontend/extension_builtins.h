#pragma once

#include <clang/Sema/Sema.h>

namespace lanewise {

/// The overloads of a function that clang's table lacks: those of cl_intel_subgroups and its kin,
/// and of cl_khr_work_group_uniform_arithmetic. Made on demand, as a header would slow every build.
std::vector<clang::FunctionDecl *> declareExtensionBuiltin(clang::Sema &sema,
                                                           clang::IdentifierInfo &name);

} // namespace lanewise
