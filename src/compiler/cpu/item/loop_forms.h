// Rewrites of loops after which the lanes agree on more.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// SYCL rounds a range to whole groups, and wraps the kernel in a loop that adds the global size to
/// an id, and starts it again if that passes the user's range. The loop nearly always runs once,
/// but its ids have no shape. This peels off the first iteration, in which they do. Calls must be
/// inlined.
void peelRangeLoops(llvm::Function &kernel);

/// LLVM gives `a[i - 1]` in `for (i = first + 1; ...)` a second counter that trails the first, and
/// then knows neither its step nor its distance from `a[i]`. This computes it from the first again.
void mergeTrailingCounters(llvm::Function &item);

/// `for (i = id * n; i < (id + 1) * n; i++)` runs equally often for all work-items, though its
/// counter differs. This gives such a loop a counter that does not.
void countUniformLoops(llvm::Function &item);

} // namespace lanewise::cpu
