#pragma once

#include <llvm/Support/Error.h>
#include <llvm/Target/TargetMachine.h>

namespace lanewise {

/// Makes a relocatable object from assembly text.
llvm::Expected<std::string> assemble(llvm::StringRef listing, const llvm::TargetMachine &machine);

} // namespace lanewise
