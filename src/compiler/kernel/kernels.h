// Which functions are kernels, and the attributes that they carry.
#pragma once

#include "abi/manifest.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace lanewise {

llvm::CallingConv::ID kernelConvention(const llvm::Triple &triple);

/// Gives each kernel, whether marked by a calling convention or by the older `!opencl.kernels`
/// list, its target's kernel convention and function metadata. The functions below expect that.
void normaliseKernels(llvm::Module &module);

bool isKernel(const llvm::Function &function);

/// Those that the module defines.
llvm::SmallVector<llvm::Function *> kernelsOf(llvm::Module &module);

/// The functions that construct C++'s program-scope objects, in order.
llvm::SmallVector<llvm::Function *> constructorsOf(llvm::Module &module);

/// Clang puts a kernel's body in a callable twin, whose name is the kernel's after this prefix.
inline constexpr llvm::StringLiteral kKernelBodyPrefix = "__clang_ocl_kern_imp_";

/// In CPU code, the names of the program's functions and variables end in this.
inline constexpr llvm::StringLiteral kProgramSymbolSuffix = ".cl";

struct GroupSizeLimit {
  uint32_t perDimension;
  uint64_t volume;
};

/// A size that is malformed, or a required size over the limit, is an error naming the kernel.
llvm::Expected<KernelAttributes> readKernelAttributes(const llvm::Function &kernel,
                                                      GroupSizeLimit limit);

/// Set by `intel_reqd_sub_group_size`, or by SPIR-V's execution mode SubgroupSize.
std::optional<uint64_t> requiredSubGroupSize(const llvm::Function &kernel);

/// The OpenCL C name of a scalar or vector type, such as "uint4".
std::string openClTypeName(const llvm::Type &type, bool isSigned);

} // namespace lanewise
