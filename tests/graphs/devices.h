#pragma once

#include "../api/recording.h"
#include "mock_backend.h"

/// A context of all devices, the CPU first, and kMixSource built for them.
class AllDevices : public Session {
protected:
  void SetUp() override {
    Session::SetUp();
    context = make(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr);
    devices.resize(info<cl_uint>(clGetContextInfo, context, CL_CONTEXT_NUM_DEVICES));
    ASSERT_GT(devices.size(), 1U);
    EXPECT_CL(
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), nullptr));
    queue = makeQueue();
    kernel = makeKernel(kMixSource);
  }

  void setArguments(cl_mem out, cl_mem in, cl_uint salt) const {
    EXPECT_CL(clSetKernelArg(kernel, 0, sizeof(cl_mem), &out));
    EXPECT_CL(clSetKernelArg(kernel, 1, sizeof(cl_mem), &in));
    EXPECT_CL(clSetKernelArg(kernel, 2, sizeof salt, &salt));
  }

  std::vector<cl_device_id> devices;
  cl_kernel kernel = nullptr;
};
