// Memory that is known by its address: unified allocations, and buffers with device addresses.

#include "session.h"

#define CALL(name)                                                                                 \
  reinterpret_cast<name##_fn>(clGetExtensionFunctionAddressForPlatform(platform, #name))

namespace {

constexpr cl_mem_properties kWithAddress[] = {0x5000, CL_TRUE, 0};
constexpr cl_mem_info kAddressQuery = 0x5001;
constexpr cl_kernel_exec_info kAddressesInfo = 0x5002;
// NOLINTNEXTLINE(readability-identifier-naming): as Khronos's headers name the others.
using clSetKernelArgDevicePointerEXT_fn = cl_int (*)(cl_kernel, cl_uint, cl_ulong);

class UnifiedMemory : public Session {
protected:
  cl_int *allocate(size_t count) {
    cl_int status = CL_INVALID_VALUE;
    void *start =
        CALL(clSharedMemAllocINTEL)(context, device, nullptr, count * sizeof(cl_int), 0, &status);
    EXPECT_CL(status);
    return static_cast<cl_int *>(start);
  }

  template <typename T> T about(const void *address, cl_mem_info_intel name) {
    return info<T>(CALL(clGetMemAllocInfoINTEL), context, address, name);
  }
};

TEST_F(UnifiedMemory, AnAllocationKnowsItsKind) {
  const cl_mem_properties_intel combined[] = {CL_MEM_ALLOC_FLAGS_INTEL,
                                              CL_MEM_ALLOC_WRITE_COMBINED_INTEL, 0};
  auto *onHost =
      static_cast<char *>(CALL(clHostMemAllocINTEL)(context, combined, 100, 8192, nullptr));
  void *onDevice = CALL(clDeviceMemAllocINTEL)(context, device, nullptr, 1, 0, nullptr);
  void *other = clSVMAlloc(context, 0, 16, 0);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(onHost) % 8192, 0U);
  EXPECT_EQ(about<cl_uint>(onHost + 99, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_HOST_INTEL);
  EXPECT_EQ(about<void *>(onHost + 99, CL_MEM_ALLOC_BASE_PTR_INTEL), onHost);
  EXPECT_EQ(about<size_t>(onHost, CL_MEM_ALLOC_SIZE_INTEL), 100U);
  EXPECT_EQ(about<cl_bitfield>(onHost, CL_MEM_ALLOC_FLAGS_INTEL),
            CL_MEM_ALLOC_WRITE_COMBINED_INTEL);
  EXPECT_EQ(about<cl_device_id>(onHost, CL_MEM_ALLOC_DEVICE_INTEL), nullptr);
  EXPECT_EQ(about<cl_uint>(onDevice, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_DEVICE_INTEL);
  EXPECT_EQ(about<cl_device_id>(onDevice, CL_MEM_ALLOC_DEVICE_INTEL), device);
  EXPECT_EQ(about<cl_uint>(onHost + 100, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_UNKNOWN_INTEL);
  EXPECT_EQ(about<cl_uint>(other, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_UNKNOWN_INTEL);

  EXPECT_EQ(CALL(clMemFreeINTEL)(context, onHost + 1), CL_INVALID_VALUE);
  EXPECT_EQ(CALL(clMemFreeINTEL)(context, other), CL_INVALID_VALUE);
  EXPECT_CL(CALL(clMemFreeINTEL)(context, onHost));
  EXPECT_EQ(CALL(clMemFreeINTEL)(context, onHost), CL_INVALID_VALUE);
}

TEST_F(UnifiedMemory, BadRequestsAreRefused) {
  const cl_mem_properties_intel unknown[] = {1, 1, 0};
  const auto onDevice = CALL(clDeviceMemAllocINTEL);
  EXPECT_EQ(refusal(onDevice, context, nullptr, nullptr, 4, 0), CL_INVALID_DEVICE);
  EXPECT_EQ(refusal(onDevice, context, device, unknown, 4, 0), CL_INVALID_PROPERTY);
  EXPECT_EQ(refusal(onDevice, context, device, nullptr, 0, 0), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(refusal(onDevice, context, device, nullptr, SIZE_MAX, 0), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(refusal(onDevice, context, device, nullptr, 4, 24), CL_INVALID_VALUE);
}

TEST_F(UnifiedMemory, IsFilledComputedOnAndCopied) {
  cl_int *values = allocate(100);
  const cl_int seven = 7;
  EXPECT_CL(CALL(clEnqueueMemFillINTEL)(queue, values, &seven, 4, 400, 0, nullptr, nullptr));
  cl_kernel kernel = makeKernel(kIncrement);
  EXPECT_CL(CALL(clSetKernelArgMemPointerINTEL)(kernel, 0, values + 98));
  launch(kernel, 2);
  Ints last(3);
  EXPECT_CL(CALL(clEnqueueMemcpyINTEL)(queue, CL_TRUE, last.data(), values + 97, 12, 0, nullptr,
                                       nullptr));
  EXPECT_EQ(last, (Ints{7, 8, 8}));
}

TEST_F(UnifiedMemory, ABlockingFreeWaitsOnlyForCommandsThatUseIt) {
  cl_int *used = allocate(1000);
  cl_int *unused = allocate(1000);
  cl_kernel kernel = makeKernel(kIncrement);
  EXPECT_CL(CALL(clSetKernelArgMemPointerINTEL)(kernel, 0, used));
  cl_event gate = make(clCreateUserEvent, context);
  cl_event done = launch(kernel, 1000, {gate});
  EXPECT_CL(CALL(clMemBlockingFreeINTEL)(context, unused));

  const std::jthread opener([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    clSetUserEventStatus(gate, CL_COMPLETE);
  });
  EXPECT_CL(CALL(clMemBlockingFreeINTEL)(context, used));
  EXPECT_EQ(statusOf(done), CL_COMPLETE);
}

TEST_F(UnifiedMemory, ALaunchKeepsTheBuffersThatItKnowsByAddress) {
  Ints values = sequence(64);
  std::array<cl_mem, 2> buffers{};
  std::array<cl_ulong, 2> addresses{};
  std::atomic<int> destroyed = 0;
  for (const size_t index : {0, 1}) {
    buffers[index] = clCreateBufferWithProperties(context, kWithAddress, CL_MEM_COPY_HOST_PTR, 256,
                                                  values.data(), nullptr);
    addresses[index] = info<cl_ulong>(clGetMemObjectInfo, buffers[index], kAddressQuery);
    clSetMemObjectDestructorCallback(
        buffers[index], [](cl_mem, void *count) { ++*static_cast<std::atomic<int> *>(count); },
        &destroyed);
  }
  cl_mem out = upload(Ints(1));
  EXPECT_EQ(clGetMemObjectInfo(out, kAddressQuery, 0, nullptr, nullptr), CL_INVALID_OPERATION);
  cl_kernel kernel = makeKernel("kernel void k(global int *out, global int *a, ulong b) { *out = "
                                "100 * *a + ((global int *)b)[9]; }",
                                {out});
  EXPECT_CL(CALL(clSetKernelArgDevicePointerEXT)(kernel, 1, addresses[0] + 20));
  EXPECT_CL(clSetKernelArg(kernel, 2, sizeof(cl_ulong), &addresses[1]));
  EXPECT_CL(clSetKernelExecInfo(kernel, kAddressesInfo, sizeof(cl_ulong), &addresses[1]));
  cl_event gate = make(clCreateUserEvent, context);
  launch(kernel, 1, {gate});
  for (cl_mem buffer : buffers)
    clReleaseMemObject(buffer);
  EXPECT_EQ(destroyed, 0);
  clSetUserEventStatus(gate, CL_COMPLETE);
  EXPECT_EQ(download(out), Ints{509});
  EXPECT_EQ(destroyed, 2);
}

} // namespace
