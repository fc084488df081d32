// Where a work-item must wait for the rest of its group, and what the group does there.
#pragma once

#include "compiler/cpu/item/item_function.h"
#include "compiler/kernel/collectives.h"

namespace lanewise::cpu {

/// A reduction, scan or broadcast. Each work-item leaves its operand in an array before the
/// barrier; then one loop accumulates the array, in an order that does not depend on the lanes.
struct GroupStep {
  Collective collective;
  llvm::Type *type;
  /// Offsets in scratch memory. A scan leaves its results in the array.
  uint64_t operands;
  uint64_t result;
};

struct Barrier {
  /// Holds only the barrier, and has one successor, whose only predecessor it is.
  llvm::BasicBlock *block;
  std::optional<GroupStep> step;
  llvm::DebugLoc location;
};

bool isGroupCollective(const llvm::Instruction &instruction);

/// Whether an inlined kernel uses a collective or local memory.
bool itemsCooperate(const llvm::Function &kernel);

/// Turns every work-group collective into a barrier in a block of its own.
std::vector<Barrier> isolateBarriers(ItemFunction &item);

/// Emits what the group does once all of its `count` work-items have reached the barrier.
void emitGroupStep(llvm::IRBuilderBase &builder, const GroupStep &step, llvm::Value *scratch,
                   llvm::Value *count);

} // namespace lanewise::cpu
