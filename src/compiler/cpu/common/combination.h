#pragma once

#include "compiler/kernel/collectives.h"

namespace lanewise::cpu {

/// As emitCombine, with one result for any operands. LLVM's own minimum and maximum may give either
/// of two zeros, and may or may not skip a signalling NaN; these keep the earlier and skip any NaN.
inline llvm::Value *emitDefiniteCombine(llvm::IRBuilderBase &builder, Combiner combiner,
                                        llvm::Value *earlier, llvm::Value *later) {
  if (combiner != Combiner::FMin && combiner != Combiner::FMax)
    return emitCombine(builder, combiner, earlier, later);
  llvm::Value *isBetter = combiner == Combiner::FMin ? builder.CreateFCmpOLT(later, earlier)
                                                     : builder.CreateFCmpOGT(later, earlier);
  return builder.CreateSelect(builder.CreateOr(isBetter, builder.CreateFCmpUNO(earlier, earlier)),
                              later, earlier);
}

} // namespace lanewise::cpu
