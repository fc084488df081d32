// Finds the loops that may wait for somebody else to change memory: locks, hand-made barriers and
// flags. A loop is taken for one if an atomic or volatile read, at any address, helps to decide
// when it ends. Two kinds are known to end unaided: those that draw tickets from a counter, and
// those that retry an exchange.
#pragma once

#include "compiler/cpu/item/item_function.h"

#include <llvm/Analysis/LoopInfo.h>

namespace lanewise::cpu {

/// Whether some loop may wait for another work-item. Lanes in lockstep would wait for ever, because
/// the one that holds the lock cannot go on until all have left the loop.
bool maySpin(const llvm::LoopInfo &loops);

/// Has each loop that may wait for another group tell the runtime, which sees to it that the other
/// gets a thread and a core. Returns whether there is such a loop.
bool reportStalls(const ItemFunction &item);

} // namespace lanewise::cpu
