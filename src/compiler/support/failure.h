#pragma once

#include <llvm/ADT/Twine.h>
#include <llvm/Support/Error.h>

namespace lanewise {

/// An error whose message goes into the build log.
inline llvm::Error failure(const llvm::Twine &message) { return llvm::createStringError(message); }

} // namespace lanewise
