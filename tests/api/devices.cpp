#include "session.h"

using Devices = Session;

TEST_F(Devices, QueriesCheckTheirNameAndRoom) {
  cl_uint units = 0;
  EXPECT_EQ(clGetDeviceInfo(device, 0x7777, sizeof units, &units, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, 1, &units, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 0, nullptr, &units), CL_DEVICE_NOT_FOUND);
  EXPECT_EQ(info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS), 4U);
}

TEST_F(Devices, HandlesOfAnotherKindAreRefused) {
  EXPECT_EQ(clFinish(reinterpret_cast<cl_command_queue>(context)), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(clRetainKernel(reinterpret_cast<cl_kernel>(queue)), CL_INVALID_KERNEL);
}

TEST_F(Devices, AbsentFeaturesSaySo) {
  EXPECT_EQ(info<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_PIPE_SUPPORT), CL_FALSE);
  EXPECT_EQ(refusal(clCreatePipe, context, 0, 4, 4, nullptr), CL_INVALID_OPERATION);
  const cl_queue_properties onDevice[] = {
      CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
  EXPECT_EQ(refusal(clCreateCommandQueueWithProperties, context, device, onDevice),
            CL_INVALID_QUEUE_PROPERTIES);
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
