#pragma once

#include "abi/targets.h"
#include "compiler/gpu/wave.h"

#include <memory>

namespace lanewise {

std::unique_ptr<Wave> makeAmdWave(const TargetInfo &target);

} // namespace lanewise
