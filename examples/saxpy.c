// y = a * x + y: the least that an OpenCL program in C must do.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <stdio.h>
#include <stdlib.h>

static const char *source = "kernel void saxpy(float a, global const float *x, global float *y) {\n"
                            "  size_t i = get_global_id(0);\n"
                            "  y[i] += a * x[i];\n"
                            "}\n";

static void check(cl_int status, const char *action) {
  if (status != CL_SUCCESS) {
    fprintf(stderr, "cannot %s: OpenCL error %d\n", action, status);
    exit(1);
  }
}

int main(void) {
  enum { kCount = 1000 };
  const float a = 2;
  float x[kCount], y[kCount];
  for (int i = 0; i < kCount; ++i) {
    x[i] = (float)i;
    y[i] = 1;
  }

  cl_platform_id platform;
  cl_device_id device;
  char name[256];
  check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
  check(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL), "name it");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "find a device");

  cl_int status;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status, "create a context");
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
  check(status, "create a queue");
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
  check(status, "create a program");
  check(clBuildProgram(program, 0, NULL, "", NULL, NULL), "build the program");
  cl_kernel kernel = clCreateKernel(program, "saxpy", &status);
  check(status, "create the kernel");
  cl_mem xBuffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof x, x, &status);
  check(status, "create x");
  cl_mem yBuffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof y, y, &status);
  check(status, "create y");

  const size_t size = kCount;
  check(clSetKernelArg(kernel, 0, sizeof a, &a), "set a");
  check(clSetKernelArg(kernel, 1, sizeof(cl_mem), &xBuffer), "set x");
  check(clSetKernelArg(kernel, 2, sizeof(cl_mem), &yBuffer), "set y");
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, 0, NULL, NULL), "launch");
  check(clEnqueueReadBuffer(queue, yBuffer, CL_TRUE, 0, sizeof y, y, 0, NULL, NULL), "read y");

  int wrong = 0;
  for (int i = 0; i < kCount; ++i)
    wrong += y[i] != a * x[i] + 1;
  printf("saxpy on %s: %d of %d values are right\n", name, kCount - wrong, kCount);

  clReleaseMemObject(xBuffer);
  clReleaseMemObject(yBuffer);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return wrong != 0;
}
