#include "cli/driver.h"

#include "cli/command.h"
#include "runtime/build/installation.h"

#include <fmt/format.h>

#include <cstdlib>
#include <dlfcn.h>

namespace lanewise::cli {

std::filesystem::path driverPath() {
  return std::filesystem::path(supportDirectory()).lexically_normal().parent_path() /
         "liblanewise.so";
}

void selectDriver() {
  const std::filesystem::path driver = driverPath();
  if (!std::filesystem::exists(driver))
    throw Error(fmt::format("the installation is incomplete: {} is missing", driver.string()));
  // The ocl-icd loader takes a library in the first variable, and Khronos's in the second.
  setenv("OCL_ICD_VENDORS", driver.c_str(), 1);
  setenv("OCL_ICD_FILENAMES", driver.c_str(), 1);
}

void enableChecks() {
  const char *level = std::getenv("LANEWISE_CHECK");
  if (!level || std::string_view(level) != "2")
    setenv("LANEWISE_CHECK", "1", 1);
}

cl_device_id openDevice() {
  selectDriver();
  if (!dlopen(driverPath().c_str(), RTLD_LAZY))
    throw Error(fmt::format("cannot load the driver: {}", dlerror()));
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr), "open the driver");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr), "open the device");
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
  check(clGetDeviceInfo(device, name, 0, nullptr, &size), "query the device");
  std::vector<char> text(size + 1);
  check(clGetDeviceInfo(device, name, size, text.data(), nullptr), "query the device");
  return text.data();
}

} // namespace lanewise::cli
