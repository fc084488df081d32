#include "session.h"

#include <CL/cl_icd.h>

using Devices = Session;

TEST_F(Devices, QueriesCheckTheirNameAndRoom) {
  cl_uint units = 0;
  EXPECT_EQ(clGetDeviceInfo(device, 0x7777, sizeof units, &units, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, 1, &units, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clGetDeviceIDs(platform, isCpu() ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU, 0, nullptr,
                           &units),
            CL_DEVICE_NOT_FOUND);
  EXPECT_EQ(info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS), 4U);
}

TEST_F(Devices, HandlesOfAnotherKindAreRefused) {
  EXPECT_EQ(clFinish(reinterpret_cast<cl_command_queue>(context)), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(clRetainKernel(reinterpret_cast<cl_kernel>(queue)), CL_INVALID_KERNEL);
}

TEST_F(Devices, PipesAndQueuesOnTheDeviceAreNotForTheHost) {
  cl_mem pipe = make(clCreatePipe, context, 0, 4, 9, nullptr);
  EXPECT_EQ(info<cl_uint>(clGetPipeInfo, pipe, CL_PIPE_MAX_PACKETS), 9U);
  EXPECT_EQ(clGetImageInfo(pipe, CL_IMAGE_WIDTH, 0, nullptr, nullptr), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clSetKernelArg(makeKernel(kIncrement), 0, sizeof(cl_mem), &pipe),
            CL_INVALID_MEM_OBJECT);
  const cl_queue_properties properties[] = {
      CL_QUEUE_PROPERTIES,
      CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
  cl_command_queue onDevice = make(clCreateCommandQueueWithProperties, context, device, properties);
  EXPECT_EQ(make(clCreateCommandQueueWithProperties, context, device, properties), onDevice);
  EXPECT_EQ(info<cl_command_queue>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE_DEFAULT),
            onDevice);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(onDevice, 0, nullptr, nullptr), CL_INVALID_COMMAND_QUEUE);
}

TEST_F(Devices, PartitionsMustDivideTheDevice) {
  cl_uint count = 0;
  const cl_device_partition_property whole[] = {CL_DEVICE_PARTITION_EQUALLY, 4, 0};
  EXPECT_EQ(clCreateSubDevices(device, whole, 0, nullptr, &count), CL_DEVICE_PARTITION_FAILED);
  const cl_device_partition_property larger[] = {CL_DEVICE_PARTITION_EQUALLY, 5, 0};
  EXPECT_EQ(clCreateSubDevices(device, larger, 0, nullptr, &count),
            CL_INVALID_DEVICE_PARTITION_COUNT);
  const cl_device_partition_property tooMany[] = {CL_DEVICE_PARTITION_BY_COUNTS, 3, 2, 0, 0};
  EXPECT_EQ(clCreateSubDevices(device, tooMany, 0, nullptr, &count),
            CL_INVALID_DEVICE_PARTITION_COUNT);
}

TEST_F(Devices, SubDevicesShareAContext) {
  const cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 3, 0, 0};
  cl_device_id parts[2];
  ASSERT_EQ(clCreateSubDevices(device, counts, 2, parts, nullptr), CL_SUCCESS);
  EXPECT_EQ(info<cl_uint>(clGetDeviceInfo, own(parts[1]), CL_DEVICE_MAX_COMPUTE_UNITS), 3U);
  EXPECT_EQ(info<cl_device_id>(clGetDeviceInfo, parts[0], CL_DEVICE_PARENT_DEVICE), device);

  device = own(parts[0]);
  context = make(clCreateContext, nullptr, 2, parts, nullptr, nullptr);
  queue = makeQueue();
  cl_command_queue other = make(clCreateCommandQueue, context, parts[1], 0);
  cl_mem buffer = upload(Ints(100000));
  cl_kernel kernel = makeKernel(kIncrement, {buffer});
  launch(kernel, 100000, {launch(kernel, 100000, {}, other)});
  EXPECT_EQ(download(buffer), Ints(100000, 2));
}

TEST_F(Devices, TheDispatchTableEndsWithTheCallOfVersion31) {
  void *const *table = *reinterpret_cast<void *const *const *>(platform);
  EXPECT_EQ(
      table[offsetof(cl_icd_dispatch, clSetContextDestructorCallback) / sizeof(void *) + 1],
      clGetExtensionFunctionAddressForPlatform(platform, "clGetKernelSuggestedLocalWorkSizeKHR"));
  EXPECT_EQ(info<cl_version>(clGetDeviceInfo, device, CL_DEVICE_NUMERIC_VERSION),
            CL_MAKE_VERSION(3, 1, 0));
  EXPECT_GT(info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_VENDOR_ID), 0xffffU);
}

TEST_F(Devices, AQueueKeepsItsContextAlive) {
  cl_context brief = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  bool isDestroyed = false;
  EXPECT_CL(clSetContextDestructorCallback(
      brief, [](cl_context, void *flag) { *static_cast<bool *>(flag) = true; }, &isDestroyed));
  cl_command_queue keeper = clCreateCommandQueue(brief, device, 0, nullptr);
  EXPECT_CL(clReleaseContext(brief));
  EXPECT_FALSE(isDestroyed);
  EXPECT_CL(clReleaseCommandQueue(keeper));
  EXPECT_TRUE(isDestroyed);
}
