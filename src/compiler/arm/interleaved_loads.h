#pragma once

#include <llvm/IR/Function.h>

namespace lanewise {

/// LLVM moves a negation or `fabs` of one field onto all the records that were loaded, and then no
/// longer finds its `ld2` to `ld4`. This moves it back behind the shuffle that picks the field.
void exposeInterleavedLoads(llvm::Function &function);

} // namespace lanewise
