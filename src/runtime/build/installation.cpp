#include "runtime/build/installation.h"

#include "abi/digest.h"
#include "runtime/support/files.h"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>

#include <dlfcn.h>
#include <link.h>

namespace lanewise {
namespace {

std::string findSupportDirectory() {
  Dl_info symbol{};
  link_map *module = nullptr;
  dladdr1(reinterpret_cast<void *>(&findSupportDirectory), &symbol,
          reinterpret_cast<void **>(&module), RTLD_DL_LINKMAP);
  const bool isLibrary = module && module->l_name[0] != '\0';
  std::array<char, PATH_MAX> resolved{};
  if (!realpath(isLibrary ? module->l_name : "/proc/self/exe", resolved.data()))
    return "";
  std::string folder = resolved.data();
  folder.resize(folder.rfind('/'));
  return folder + (isLibrary ? "/lanewise" : "/../lib/lanewise");
}

std::string describeSupportFiles() {
  std::vector<FileEntry> files = listFiles(supportDirectory());
  std::ranges::sort(files, {}, &FileEntry::name);
  std::string description = LANEWISE_VERSION;
  for (const FileEntry &file : files)
    description.append(" ").append(file.name).append(
        fileStamp(supportDirectory() + "/" + file.name));
  return description;
}

} // namespace

const std::string &supportDirectory() {
  static const std::string &directory = *new std::string(findSupportDirectory());
  return directory;
}

const std::string &compilerBuildId() {
  static const std::string &id = *new std::string(describeSupportFiles());
  return id;
}

} // namespace lanewise
