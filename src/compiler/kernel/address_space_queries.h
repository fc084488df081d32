#pragma once

#include "abi/manifest.h"
#include "compiler/kernel/builtin_calls.h"

namespace lanewise {

/// to_global, to_local, to_private and get_fence.
bool isAddressSpaceQuery(const BuiltinName &builtin);

/// Answers those on a target whose 64-bit addresses do not tell the spaces apart. A generic pointer
/// then carries its space in its top bits, which each access removes. That hides addresses from the
/// optimiser, so a module that asks no such question is left alone. No function that takes a
/// generic pointer may be left undefined.
void lowerAddressSpaceQueries(llvm::Module &module);

/// Emits an i1 that says whether a generic pointer points into a space.
using SpaceTest = llvm::Value *(*)(llvm::IRBuilderBase &, llvm::Value *pointer, AddressSpace space);

/// Answers them on a target that has such a test.
void lowerAddressSpaceQueries(llvm::Module &module, SpaceTest test);

} // namespace lanewise
