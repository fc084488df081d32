// The names and versions that the platform and the device report.
#pragma once

#include "abi/targets.h"
#include "runtime/support/opencl.h"

#include <string>
#include <vector>

namespace lanewise {

inline constexpr cl_version kOpenClVersion = CL_MAKE_VERSION(3, 1, 0);
inline constexpr const char *kVersionText = "OpenCL 3.1 Lanewise " LANEWISE_VERSION;
inline constexpr const char *kVendor = "Lanewise";
inline constexpr const char *kProfile = "FULL_PROFILE";

/// OpenCL C 2.0 is whole only with these.
inline bool hasPipesAndBlocks(const TargetInfo &target) {
  return !target.lacks("__opencl_c_pipes");
}

std::vector<cl_name_version> extensionList(const TargetInfo &target);
std::vector<cl_name_version> languageFeatureList(const TargetInfo &target);
std::vector<cl_name_version> languageVersionList(const TargetInfo &target);
std::vector<cl_name_version> intermediateLanguageList();

/// The same lists as the older queries give them, parted by spaces.
std::string extensionText(const TargetInfo &target);
std::string intermediateLanguageText();

} // namespace lanewise
