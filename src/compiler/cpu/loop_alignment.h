#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Starts each short innermost loop on a cache line. The CPU fetches from one line in a cycle, so
/// a loop of a cycle or two that straddles two lines is markedly slower.
void alignShortLoops(llvm::Function &function);

} // namespace lanewise::cpu
