#pragma once

#include "abi/variant.h"

#include <llvm/IR/Function.h>
#include <llvm/Target/TargetMachine.h>

namespace lanewise::cpu {

/// Optimises a region that runs one work-item at a time as a C compiler would: stores reach the
/// next iteration's loads in registers, and loops and short vectors go on vector instructions.
void finishScalarRegion(llvm::Function &region, const VariantKey &key,
                        llvm::TargetMachine &machine);

} // namespace lanewise::cpu
