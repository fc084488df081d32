// Integer division that gives some value where x86 would raise SIGFPE.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise {

/// Divides by one in place of zero, so that the optimiser finds no undefined behaviour to exploit.
/// A divisor that is the same in all lanes stays so.
void replaceZeroDivisors(llvm::Function &function);

/// Makes a division safe for any operands, poison included. Other instructions are left alone.
void preventDivisionTrap(llvm::Instruction &instruction);

} // namespace lanewise
