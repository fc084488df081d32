#include "session.h"

#include <cstring>

namespace {

using Binary = std::vector<unsigned char>;

class Programs : public Session {
protected:
  static Binary binaryOf(cl_program program) {
    Binary binary(info<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES));
    unsigned char *start = binary.data();
    EXPECT_CL(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, &start, nullptr));
    return binary;
  }

  cl_program reload(cl_program program) {
    const Binary binary = binaryOf(program);
    const size_t size = binary.size();
    const unsigned char *start = binary.data();
    return make(clCreateProgramWithBinary, context, 1, &device, &size, &start, nullptr);
  }

  cl_program compile(const char *source, cl_program header = nullptr, const char *name = nullptr) {
    cl_program program = makeProgram(source);
    EXPECT_CL(clCompileProgram(program, 0, nullptr, "", header ? 1 : 0, header ? &header : nullptr,
                               header ? &name : nullptr, nullptr, nullptr));
    return program;
  }

  cl_int resultOf(cl_program program) {
    cl_mem out = upload({0});
    cl_kernel kernel = make(clCreateKernel, program, "k");
    EXPECT_CL(clSetKernelArg(kernel, 0, sizeof out, &out));
    launch(kernel, 1);
    return download(out)[0];
  }
};

} // namespace

TEST_F(Programs, SavedObjectsAndLibrariesLink) {
  cl_program helper = compile("int twice(int x) { return 2 * x; }");
  cl_program library =
      make(clLinkProgram, context, 0, nullptr, "-create-library", 1, &helper, nullptr, nullptr);
  cl_program user = compile("#include \"a/b.h\"\nkernel void k(global int *o) { *o = twice(21); }",
                            makeProgram("int twice(int);"), "a/b.h");
  const cl_program inputs[] = {reload(user), reload(library)};
  EXPECT_EQ(info<cl_uint>(clGetProgramBuildInfo, inputs[1], device, CL_PROGRAM_BINARY_TYPE),
            CL_PROGRAM_BINARY_TYPE_LIBRARY);
  cl_program whole =
      reload(make(clLinkProgram, context, 0, nullptr, "", 2, inputs, nullptr, nullptr));
  EXPECT_EQ(refusal(clCreateKernel, whole, "k"), CL_INVALID_PROGRAM_EXECUTABLE);
  EXPECT_CL(clBuildProgram(whole, 0, nullptr, "", nullptr, nullptr));
  EXPECT_EQ(resultOf(whole), 42);
}

TEST_F(Programs, AFailedLinkHasALog) {
  cl_program user = compile("int missing(void); kernel void k(global int *o) { *o = missing(); }");
  cl_int status = CL_SUCCESS;
  cl_program failed =
      own(clLinkProgram(context, 0, nullptr, "", 1, &user, nullptr, nullptr, &status));
  EXPECT_EQ(status, CL_LINK_PROGRAM_FAILURE);
  EXPECT_NE(info<std::string>(clGetProgramBuildInfo, failed, device, CL_PROGRAM_BUILD_LOG)
                .find("missing"),
            std::string::npos);
}

TEST_F(Programs, ARebuildWaitsForNoLaunchButNeedsNoKernels) {
  cl_program program = makeProgram("kernel void k(global int *o) { *o = N; }");
  EXPECT_CL(clBuildProgram(program, 0, nullptr, "-DN=1", nullptr, nullptr));
  cl_mem out = upload({0});
  cl_kernel kernel = clCreateKernel(program, "k", nullptr);
  EXPECT_CL(clSetKernelArg(kernel, 0, sizeof out, &out));
  cl_event gate = make(clCreateUserEvent, context);
  launch(kernel, 1, {gate});
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, "-DN=2", nullptr, nullptr), CL_INVALID_OPERATION);
  EXPECT_CL(clReleaseKernel(kernel));
  EXPECT_CL(clBuildProgram(program, 0, nullptr, "-DN=2", nullptr, nullptr));
  EXPECT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(download(out), Ints{1});
  EXPECT_EQ(resultOf(program), 2);
}

TEST_F(Programs, EachHasItsOwnVariables) {
  for (int copy = 0; copy < 2; ++copy) {
    cl_program program = makeProgram("global int count = 10; int helper(void) { return ++count; }"
                                     "kernel void k(global int *o) { *o = helper(); }");
    EXPECT_CL(clBuildProgram(program, 0, nullptr, "-cl-std=CL3.0", nullptr, nullptr));
    EXPECT_EQ(info<std::string>(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "k");
    EXPECT_EQ(resultOf(program), 11);
    EXPECT_EQ(resultOf(program), 12);
  }
}

TEST_F(Programs, ALengthMayCountTheTerminator) {
  const char *parts[] = {"kernel void k(global int *o) ", "{ *o = 9; }"};
  const size_t lengths[] = {std::strlen(parts[0]) + 1, 0};
  cl_program program = make(clCreateProgramWithSource, context, 2, parts, lengths);
  EXPECT_CL(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
  EXPECT_EQ(resultOf(program), 9);
}
