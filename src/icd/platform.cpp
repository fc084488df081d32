#include "icd/common/entry.h"
#include "icd/common/extensions.h"
#include "icd/common/info_reply.h"
#include "icd/device.h"
#include "runtime/build/compiler_client.h"
#include "runtime/device.h"

using namespace lanewise;

namespace {

/// The platform lists what all its devices have, and the CPU, which comes first, has everything.
const TargetInfo &commonTarget() {
  const std::vector<Ref<Device>> devices = devicesOfType(CL_DEVICE_TYPE_ALL);
  return devices.empty() ? kTargets.front() : *devices.back()->capabilities().target;
}

} // namespace

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity, void *out,
                         size_t *size) {
  const InfoReply reply(capacity, out, size);
  return guarded([&] {
    if (platform)
      unwrap<Platform>(platform);
    switch (name) {
    case CL_PLATFORM_PROFILE:
      return reply.text(kProfile);
    case CL_PLATFORM_VERSION:
      return reply.text(kVersionText);
    case CL_PLATFORM_NUMERIC_VERSION:
      return reply.value<cl_version>(kOpenClVersion);
    case CL_PLATFORM_NAME:
      return reply.text("Lanewise");
    case CL_PLATFORM_VENDOR:
      return reply.text(kVendor);
    case CL_PLATFORM_EXTENSIONS:
      return reply.text(extensionText(commonTarget()));
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
      return reply.list(extensionList(commonTarget()));
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:
      return reply.value<cl_ulong>(1);
    case CL_PLATFORM_ICD_SUFFIX_KHR:
      return reply.text("LANEWISE");
    default:
      fail(CL_INVALID_VALUE);
    }
  });
}

cl_int clUnloadCompiler() { return guarded(stopIdleCompilers); }

cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  return guarded([&] {
    unwrap<Platform>(platform);
    stopIdleCompilers();
  });
}
