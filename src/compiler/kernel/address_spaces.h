// Each target numbers OpenCL's address spaces in its own way. CPU code keeps SPIR's numbers.
#pragma once

#include "abi/manifest.h"

#include <llvm/IR/DerivedTypes.h>
#include <llvm/IR/Module.h>

namespace lanewise {

unsigned addressSpaceNumber(const llvm::Module &module, AddressSpace space);

/// Generic for a number that is not one of OpenCL's spaces, or that stands for several.
AddressSpace addressSpaceOf(const llvm::Module &module, unsigned number);

llvm::PointerType *pointerType(const llvm::Module &module, AddressSpace space);

/// OpenCL C's NULL. On a GPU it is -1 in local and private memory, whose first variable lies at 0.
llvm::Constant *nullPointer(const llvm::Module &module, llvm::Type *type);

/// OpenCL C's size_t.
llvm::IntegerType *sizeType(const llvm::Module &module);

} // namespace lanewise
