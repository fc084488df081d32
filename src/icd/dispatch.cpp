// How the loader finds the entry points.

#include "icd/common/entry.h"
#include "icd/extensions/extensions.h"
#include "runtime/device.h"

#include <string_view>

#include <CL/cl_icd.h>

using namespace lanewise;

namespace {

template <typename... Parameters> cl_int refuse(Parameters... /*unused*/) {
  return CL_INVALID_OPERATION;
}

template <typename Handle, typename... Parameters>
Handle *refuseToCreate(Parameters... parameters) {
  setStatus(std::get<sizeof...(Parameters) - 1>(std::tuple(parameters...)), CL_INVALID_OPERATION);
  return nullptr;
}

/// Stands in for a call of an extension that we lack: the loader would jump to a null entry.
constexpr struct {
  template <typename Result, typename... Parameters> using Call = Result (*)(Parameters...);

  template <typename... Parameters> constexpr operator Call<cl_int, Parameters...>() const {
    return refuse;
  }
  template <typename Handle, typename... Parameters>
  constexpr operator Call<Handle *, Parameters...>() const {
    return refuseToCreate;
  }
} unsupported;

constexpr cl_icd_dispatch kOlderCalls = {
    .clGetPlatformIDs = clGetPlatformIDs,
    .clGetPlatformInfo = clGetPlatformInfo,
    .clGetDeviceIDs = clGetDeviceIDs,
    .clGetDeviceInfo = clGetDeviceInfo,
    .clCreateContext = clCreateContext,
    .clCreateContextFromType = clCreateContextFromType,
    .clRetainContext = clRetainContext,
    .clReleaseContext = clReleaseContext,
    .clGetContextInfo = clGetContextInfo,
    .clCreateCommandQueue = clCreateCommandQueue,
    .clRetainCommandQueue = clRetainCommandQueue,
    .clReleaseCommandQueue = clReleaseCommandQueue,
    .clGetCommandQueueInfo = clGetCommandQueueInfo,
    .clSetCommandQueueProperty = clSetCommandQueueProperty,
    .clCreateBuffer = clCreateBuffer,
    .clCreateImage2D = clCreateImage2D,
    .clCreateImage3D = clCreateImage3D,
    .clRetainMemObject = clRetainMemObject,
    .clReleaseMemObject = clReleaseMemObject,
    .clGetSupportedImageFormats = clGetSupportedImageFormats,
    .clGetMemObjectInfo = clGetMemObjectInfo,
    .clGetImageInfo = clGetImageInfo,
    .clCreateSampler = clCreateSampler,
    .clRetainSampler = clRetainSampler,
    .clReleaseSampler = clReleaseSampler,
    .clGetSamplerInfo = clGetSamplerInfo,
    .clCreateProgramWithSource = clCreateProgramWithSource,
    .clCreateProgramWithBinary = clCreateProgramWithBinary,
    .clRetainProgram = clRetainProgram,
    .clReleaseProgram = clReleaseProgram,
    .clBuildProgram = clBuildProgram,
    .clUnloadCompiler = clUnloadCompiler,
    .clGetProgramInfo = clGetProgramInfo,
    .clGetProgramBuildInfo = clGetProgramBuildInfo,
    .clCreateKernel = clCreateKernel,
    .clCreateKernelsInProgram = clCreateKernelsInProgram,
    .clRetainKernel = clRetainKernel,
    .clReleaseKernel = clReleaseKernel,
    .clSetKernelArg = clSetKernelArg,
    .clGetKernelInfo = clGetKernelInfo,
    .clGetKernelWorkGroupInfo = clGetKernelWorkGroupInfo,
    .clWaitForEvents = clWaitForEvents,
    .clGetEventInfo = clGetEventInfo,
    .clRetainEvent = clRetainEvent,
    .clReleaseEvent = clReleaseEvent,
    .clGetEventProfilingInfo = clGetEventProfilingInfo,
    .clFlush = clFlush,
    .clFinish = clFinish,
    .clEnqueueReadBuffer = clEnqueueReadBuffer,
    .clEnqueueWriteBuffer = clEnqueueWriteBuffer,
    .clEnqueueCopyBuffer = clEnqueueCopyBuffer,
    .clEnqueueReadImage = clEnqueueReadImage,
    .clEnqueueWriteImage = clEnqueueWriteImage,
    .clEnqueueCopyImage = clEnqueueCopyImage,
    .clEnqueueCopyImageToBuffer = clEnqueueCopyImageToBuffer,
    .clEnqueueCopyBufferToImage = clEnqueueCopyBufferToImage,
    .clEnqueueMapBuffer = clEnqueueMapBuffer,
    .clEnqueueMapImage = clEnqueueMapImage,
    .clEnqueueUnmapMemObject = clEnqueueUnmapMemObject,
    .clEnqueueNDRangeKernel = clEnqueueNDRangeKernel,
    .clEnqueueTask = clEnqueueTask,
    .clEnqueueNativeKernel = clEnqueueNativeKernel,
    .clEnqueueMarker = clEnqueueMarker,
    .clEnqueueWaitForEvents = clEnqueueWaitForEvents,
    .clEnqueueBarrier = clEnqueueBarrier,
    .clGetExtensionFunctionAddress = clGetExtensionFunctionAddress,
    .clCreateFromGLBuffer = unsupported,
    .clCreateFromGLTexture2D = unsupported,
    .clCreateFromGLTexture3D = unsupported,
    .clCreateFromGLRenderbuffer = unsupported,
    .clGetGLObjectInfo = unsupported,
    .clGetGLTextureInfo = unsupported,
    .clEnqueueAcquireGLObjects = unsupported,
    .clEnqueueReleaseGLObjects = unsupported,
    .clGetGLContextInfoKHR = unsupported,
    .clSetEventCallback = clSetEventCallback,
    .clCreateSubBuffer = clCreateSubBuffer,
    .clSetMemObjectDestructorCallback = clSetMemObjectDestructorCallback,
    .clCreateUserEvent = clCreateUserEvent,
    .clSetUserEventStatus = clSetUserEventStatus,
    .clEnqueueReadBufferRect = clEnqueueReadBufferRect,
    .clEnqueueWriteBufferRect = clEnqueueWriteBufferRect,
    .clEnqueueCopyBufferRect = clEnqueueCopyBufferRect,
    .clCreateSubDevicesEXT = unsupported,
    .clRetainDeviceEXT = unsupported,
    .clReleaseDeviceEXT = unsupported,
    .clCreateEventFromGLsyncKHR = unsupported,
    .clCreateSubDevices = clCreateSubDevices,
    .clRetainDevice = clRetainDevice,
    .clReleaseDevice = clReleaseDevice,
    .clCreateImage = clCreateImage,
    .clCreateProgramWithBuiltInKernels = clCreateProgramWithBuiltInKernels,
    .clCompileProgram = clCompileProgram,
    .clLinkProgram = clLinkProgram,
    .clUnloadPlatformCompiler = clUnloadPlatformCompiler,
    .clGetKernelArgInfo = clGetKernelArgInfo,
    .clEnqueueFillBuffer = clEnqueueFillBuffer,
    .clEnqueueFillImage = clEnqueueFillImage,
    .clEnqueueMigrateMemObjects = clEnqueueMigrateMemObjects,
    .clEnqueueMarkerWithWaitList = clEnqueueMarkerWithWaitList,
    .clEnqueueBarrierWithWaitList = clEnqueueBarrierWithWaitList,
    .clGetExtensionFunctionAddressForPlatform = clGetExtensionFunctionAddressForPlatform,
    .clCreateFromGLTexture = unsupported,
    .clCreateFromEGLImageKHR = unsupported,
    .clEnqueueAcquireEGLObjectsKHR = unsupported,
    .clEnqueueReleaseEGLObjectsKHR = unsupported,
    .clCreateEventFromEGLSyncKHR = unsupported,
    .clCreateCommandQueueWithProperties = clCreateCommandQueueWithProperties,
    .clCreatePipe = clCreatePipe,
    .clGetPipeInfo = clGetPipeInfo,
    .clSVMAlloc = clSVMAlloc,
    .clSVMFree = clSVMFree,
    .clEnqueueSVMFree = clEnqueueSVMFree,
    .clEnqueueSVMMemcpy = clEnqueueSVMMemcpy,
    .clEnqueueSVMMemFill = clEnqueueSVMMemFill,
    .clEnqueueSVMMap = clEnqueueSVMMap,
    .clEnqueueSVMUnmap = clEnqueueSVMUnmap,
    .clCreateSamplerWithProperties = clCreateSamplerWithProperties,
    .clSetKernelArgSVMPointer = clSetKernelArgSVMPointer,
    .clSetKernelExecInfo = clSetKernelExecInfo,
    .clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo,
    .clCloneKernel = clCloneKernel,
    .clCreateProgramWithIL = clCreateProgramWithIL,
    .clEnqueueSVMMigrateMem = clEnqueueSVMMigrateMem,
    .clGetDeviceAndHostTimer = clGetDeviceAndHostTimer,
    .clGetHostTimer = clGetHostTimer,
    .clGetKernelSubGroupInfo = clGetKernelSubGroupInfo,
    .clSetDefaultDeviceCommandQueue = clSetDefaultDeviceCommandQueue,
    .clSetProgramReleaseCallback = clSetProgramReleaseCallback,
    .clSetProgramSpecializationConstant = clSetProgramSpecializationConstant,
    .clCreateBufferWithProperties = clCreateBufferWithProperties,
    .clCreateImageWithProperties = clCreateImageWithProperties,
    .clSetContextDestructorCallback = clSetContextDestructorCallback,
};

/// OpenCL 3.1 adds one call after the last of 3.0, which the oldest headers that we build with
/// lack.
const auto kDispatchTable = [] {
  constexpr size_t kOlderCount =
      offsetof(cl_icd_dispatch, clSetContextDestructorCallback) / sizeof(void *) + 1;
  std::array<void *, kOlderCount + 1> table{};
  std::memcpy(static_cast<void *>(table.data()), &kOlderCalls, kOlderCount * sizeof(void *));
  table.back() = addressOf(clGetKernelSuggestedLocalWorkSizeKHR);
  return table;
}();

} // namespace

cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id *platforms, cl_uint *count) {
  return guarded([&] {
    require(platforms ? capacity != 0 : count != nullptr, CL_INVALID_VALUE);
    HandleHeader::dispatchTable = &kDispatchTable;
    if (platforms)
      platforms[0] = &Platform::instance();
    if (count)
      *count = 1;
  });
}

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id *platforms, cl_uint *count) {
  return clIcdGetPlatformIDsKHR(capacity, platforms, count);
}

void *clGetExtensionFunctionAddress(const char *functionName) {
  const std::string_view name = functionName ? functionName : "";
  for (const auto find : {findCommandBufferCall, findUnifiedMemoryCall, findVariableCall})
    if (void *call = find(name))
      return call;
  return findCall(
      name,
      {{"clIcdGetPlatformIDsKHR", addressOf(clIcdGetPlatformIDsKHR)},
       {"clGetPlatformInfo", addressOf(clGetPlatformInfo)},
       {"clCreateCommandQueueWithPropertiesKHR", addressOf(clCreateCommandQueueWithProperties)},
       {"clCreateProgramWithILKHR", addressOf(clCreateProgramWithIL)},
       {"clGetKernelSubGroupInfoKHR", addressOf(clGetKernelSubGroupInfo)},
       {"clGetKernelSuggestedLocalWorkSizeKHR", addressOf(clGetKernelSuggestedLocalWorkSizeKHR)}});
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name) {
  return platform == &Platform::instance() ? clGetExtensionFunctionAddress(name) : nullptr;
}
