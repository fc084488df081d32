#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// A scalar loop that sums a row waits for each of its own additions, which must stay in order.
/// Where an outer loop goes over such rows, this runs the beginnings of two long rows side by side.
void pairRows(llvm::Function &function);

} // namespace lanewise::cpu
