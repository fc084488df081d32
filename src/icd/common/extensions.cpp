#include "icd/common/extensions.h"

#include "abi/features.h"
#include "runtime/device.h"

namespace lanewise {
namespace {

cl_name_version named(std::string_view name, cl_uint major, cl_uint minor = 0, cl_uint patch = 0) {
  cl_name_version entry{.version = CL_MAKE_VERSION(major, minor, patch)};
  name.copy(entry.name, sizeof entry.name - 1);
  return entry;
}

void appendWord(std::string &text, const std::string &word) {
  text.append(text.empty() ? "" : " ").append(word);
}

} // namespace

std::vector<cl_name_version> extensionList(const TargetInfo &target) {
  std::vector<cl_name_version> list;
  for (const Extension &extension : kExtensions)
    if ((!extension.needsSpirV || readsSpirV()) && !target.lacks(extension.name))
      list.push_back(
          named(extension.name, extension.version[0], extension.version[1], extension.version[2]));
  return list;
}

std::vector<cl_name_version> languageFeatureList(const TargetInfo &target) {
  std::vector<cl_name_version> list;
  for (const std::string_view feature : kLanguageFeatures)
    if (!target.lacks(feature))
      list.push_back(named(feature, 3));
  return list;
}

std::vector<cl_name_version> languageVersionList(const TargetInfo &target) {
  constexpr std::string_view kName = "OpenCL C";
  std::vector list{named(kName, 1, 0), named(kName, 1, 1), named(kName, 1, 2), named(kName, 3, 0),
                   named(kName, 3, 1)};
  if (hasPipesAndBlocks(target))
    list.insert(list.begin() + 3, named(kName, 2, 0));
  return list;
}

std::vector<cl_name_version> intermediateLanguageList() {
  std::vector<cl_name_version> list;
  for (cl_uint minor = 0; readsSpirV() && minor <= kMaxSpirVMinorVersion; ++minor)
    list.push_back(named("SPIR-V", 1, minor));
  return list;
}

std::string extensionText(const TargetInfo &target) {
  std::string text;
  for (const cl_name_version &extension : extensionList(target))
    appendWord(text, extension.name);
  return text;
}

std::string intermediateLanguageText() {
  std::string text;
  for (const cl_name_version &language : intermediateLanguageList())
    appendWord(text, "SPIR-V_1." + std::to_string(CL_VERSION_MINOR(language.version)));
  return text;
}

} // namespace lanewise
