#pragma once

#include "abi/spirv_module.h"

#include <string>

namespace lanewise {

/// Mends what real producers get wrong and what changes no meaning: the order of blocks, the merge
/// blocks that only shaders need, and the variables that entry points list. Any module is safe.
void repairSpirV(SpirVModule &module);

/// Takes out the decorations of device globals, which older validators do not know. Returns each
/// such variable's linkage name, and the name by which the host knows it.
std::vector<std::pair<std::string, std::string>> takeHostNames(SpirVModule &module);

} // namespace lanewise
