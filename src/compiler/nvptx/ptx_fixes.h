// What LLVM 22's NVPTX back end would get wrong.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace lanewise {

/// It ignores the ordering of an atomicrmw, so fences take that over, as NVIDIA's Atomics ABI
/// allows.
void fenceAtomicUpdates(llvm::Module &module);

/// `activemask` does not wait for lanes that are behind. A shuffle names the whole warp instead
/// wherever all lanes arrive together, or those that do not will exit without waiting for it.
void waitForWholeWarps(llvm::Function &kernel, llvm::TargetMachine &machine);

/// Keeps the program's names clear of PTX's keywords, and lets variables point to themselves or to
/// later ones. The code must then go through finishSymbols().
void prepareSymbols(llvm::Module &module);
std::string finishSymbols(llvm::StringRef ptx);

} // namespace lanewise
