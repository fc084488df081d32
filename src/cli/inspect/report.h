#pragma once

#include "abi/manifest.h"
#include "abi/targets.h"

#include <map>

namespace lanewise::cli {

struct Inspection {
  ProgramManifest manifest;
  const TargetInfo &target;
  /// By kernel name, for those that can run in the groups that were asked for.
  std::map<std::string, std::vector<RegisterValue>> dispatchRegisters;
};

std::string inspectionAsText(const Inspection &inspection);
std::string inspectionAsJson(const Inspection &inspection);

} // namespace lanewise::cli
