// The OpenCL C built-in library, as the compiler's pipelines see it.
#pragma once

#include "abi/float_mode.h"
#include "builtins/embedded_bitcode.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace lanewise {

struct BuiltinOptions {
  /// The program allows the larger errors of -cl-unsafe-math-optimizations, which
  /// -cl-fast-relaxed-math implies.
  bool relaxedMath = false;
  const LanewiseBitcode *edition = &lanewisePortableBitcode;
  /// The target has the machine operation `rough_rsqrt`, fused multiply-add, and nothing better.
  bool estimatesRoots = false;
  /// It has `rsqrt_estimate`, which is better.
  bool refinesRoots = false;
  /// It has `signed_dot` and `unsigned_dot`, of the four bytes of two words.
  bool hasDotProducts = false;
  FloatMode floatMode;
  /// Conversions to integers without `_sat` give what emitDefiniteCast does, and not just any
  /// value.
  bool definiteCasts = false;
};

/// Replaces each call of a built-in function in a spir64 module by instructions, or by calls of
/// internal functions. A function that the module defines itself keeps its body. Images, samplers
/// and events become pointers throughout the module; a sampler is its CLK_ bits cast to a pointer.
/// Functions may be replaced by others of the same name, so look kernels up again afterwards.
///
/// Work-item, work-group and sub-group functions, barriers, address-space queries and printf stay
/// declarations under their OpenCL names, and the library may add calls of them.
llvm::Error linkBuiltins(llvm::Module &module, const BuiltinOptions &options = {});

/// The same for some declarations, none of which may take an image, sampler or event.
llvm::Error linkChosenBuiltins(llvm::Module &module, const BuiltinOptions &options,
                               llvm::function_ref<bool(const llvm::Function &)> isChosen);

/// Whether linkBuiltins would replace the calls of this declaration.
bool isBuiltin(const llvm::Function &declaration);

} // namespace lanewise
