#include "cli/driver.h"

#include "abi/digest.h"
#include "cli/command.h"
#include "cli/files.h"
#include "runtime/build/installation.h"

#include <fmt/format.h>

#include <cstdlib>
#include <dlfcn.h>

namespace lanewise::cli {

namespace {

std::filesystem::path existingDriver() {
  if (!std::filesystem::exists(driverPath()))
    throw Error(
        fmt::format("the installation is incomplete: {} is missing", driverPath().string()));
  return driverPath();
}

/// Only a folder of entries means the same to every loader. Children may outlive us, so it stays.
std::filesystem::path makeVendorsFolder(const std::string &driver) {
  const char *cache = std::getenv("XDG_CACHE_HOME");
  const char *home = std::getenv("HOME");
  const std::filesystem::path root =
      cache && *cache ? cache : std::string(home ? home : "/dev/null") + "/.cache";
  const std::filesystem::path folder =
      std::filesystem::absolute(root) / "lanewise-vendors" /
      contentDigest(std::vector<uint8_t>(driver.begin(), driver.end()));
  std::filesystem::create_directories(folder);
  writeFile(folder / "lanewise.icd", driver + "\n");
  return folder;
}

cl_platform_id openPlatform() {
  void *library = dlopen(existingDriver().c_str(), RTLD_LAZY);
  void *list = library ? dlsym(library, "clIcdGetPlatformIDsKHR") : nullptr;
  if (!list)
    throw Error(fmt::format("cannot load the driver: {}", dlerror()));
  cl_platform_id platform = nullptr;
  check(reinterpret_cast<decltype(&clGetPlatformIDs)>(list)(1, &platform, nullptr),
        "open the driver");
  return platform;
}

cl_platform_id platform() {
  static cl_platform_id only = openPlatform();
  return only;
}

} // namespace

std::filesystem::path driverPath() {
  return std::filesystem::path(supportDirectory()).lexically_normal().parent_path() /
         "liblanewise.so";
}

void selectDriver() {
  const std::string driver = existingDriver();
  try {
    setenv("OCL_ICD_VENDORS", makeVendorsFolder(driver).c_str(), 1);
    unsetenv("OCL_ICD_FILENAMES");
  } catch (const std::exception &) {
    // Each loader takes a library in one of these. A recent ocl-icd reads both, and lists it twice.
    for (const char *variable : {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"})
      setenv(variable, driver.c_str(), 1);
  }
}

void enableChecks() {
  const char *level = std::getenv("LANEWISE_CHECK");
  if (!level || std::string_view(level) != "2")
    setenv("LANEWISE_CHECK", "1", 1);
}

// Every OpenCL object starts with the address of its driver's dispatch table.
const cl_icd_dispatch &driver() { return **reinterpret_cast<cl_icd_dispatch **>(platform()); }

cl_device_id openDevice() {
  cl_device_id device = nullptr;
  check(driver().clGetDeviceIDs(platform(), CL_DEVICE_TYPE_CPU, 1, &device, nullptr),
        "open the device");
  return device;
}

void check(cl_int status, std::string_view action) {
  if (status == CL_OUT_OF_HOST_MEMORY || status == CL_MEM_OBJECT_ALLOCATION_FAILURE)
    throw Error(fmt::format("cannot {}: there is not enough memory", action));
  if (status != CL_SUCCESS)
    throw Error(fmt::format("cannot {}: OpenCL error {}", action, status));
}

template <> std::string deviceInfo(cl_device_id device, cl_device_info name) {
  size_t size = 0;
  check(driver().clGetDeviceInfo(device, name, 0, nullptr, &size), "query the device");
  std::vector<char> text(size + 1);
  check(driver().clGetDeviceInfo(device, name, size, text.data(), nullptr), "query the device");
  return text.data();
}

} // namespace lanewise::cli
