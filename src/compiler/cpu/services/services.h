// Built-in functions whose work the runtime does: pipes, device-side enqueue and clocks.
#pragma once

#include "compiler/kernel/builtin_calls.h"

namespace lanewise::cpu {

bool isRuntimeService(const llvm::Function &declaration);

/// Runs once opaque types have become pointers.
void lowerRuntimeServices(llvm::Module &module);

// Each is empty for a function of another family.
CallLowering pipeLowering(const BuiltinName &builtin);
CallLowering enqueueLowering(const BuiltinName &builtin);

} // namespace lanewise::cpu
