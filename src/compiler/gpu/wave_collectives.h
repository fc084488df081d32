// Collectives on a GPU: cross-lane operations within a wave, and local memory between waves.
#pragma once

#include "compiler/gpu/wave.h"

namespace lanewise {

/// Gives each collective a body, to be inlined. The bodies make implicit queries and ask for the
/// group's scratch memory. All work-items of a scope must reach a collective, except a shuffle.
void defineCollectives(llvm::Module &module, const Wave &wave);

bool isScratchQuery(const llvm::Value &value);

/// Answers the scratch queries in `kernel`, if it has any, with one local variable.
void reserveScratch(llvm::Function &kernel, unsigned maxWaves);

} // namespace lanewise
