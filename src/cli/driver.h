// The driver that was built or installed with this program. It is called without a loader,
// which the machine may lack.
#pragma once

#include "runtime/support/opencl.h"

#include <CL/cl_icd.h>

#include <filesystem>
#include <string_view>

namespace lanewise::cli {

std::filesystem::path driverPath();

/// Makes every loader in the children of this process find that driver and no other.
void selectDriver();

/// Turns checked mode on, here and in children. A higher level that is already set stays.
void enableChecks();

/// Loads the driver, or throws Error.
const cl_icd_dispatch &driver();
cl_device_id openDevice();

/// Throws Error unless `status` is CL_SUCCESS. `action` completes "cannot ...".
void check(cl_int status, std::string_view action);

template <typename T> T deviceInfo(cl_device_id device, cl_device_info name) {
  T value{};
  check(driver().clGetDeviceInfo(device, name, sizeof value, &value, nullptr), "query the device");
  return value;
}

template <> std::string deviceInfo(cl_device_id device, cl_device_info name);

} // namespace lanewise::cli
