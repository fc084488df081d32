#include "session.h"

using Buffers = Session;

TEST_F(Buffers, CreationIsChecked) {
  cl_int value = 0;
  EXPECT_EQ(refusal(clCreateBuffer, context, 0, 0, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(refusal(clCreateBuffer, context, 0, SIZE_MAX, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(refusal(clCreateBuffer, context, 0, 4, &value), CL_INVALID_HOST_PTR);
  EXPECT_EQ(refusal(clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, nullptr),
            CL_INVALID_VALUE);
}

TEST_F(Buffers, OffsetsThatOverflowAreRefused) {
  cl_mem buffer = upload(Ints(64));
  Ints host(64);
  EXPECT_EQ(clEnqueueReadBuffer(queue, buffer, CL_TRUE, SIZE_MAX - 3, 8, host.data(), 0, nullptr,
                                nullptr),
            CL_INVALID_VALUE);
  const Triple zero{};
  const Triple huge{4, size_t{1} << 62, 4};
  EXPECT_EQ(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, zero.data(), zero.data(), huge.data(),
                                    0, 0, 0, 0, host.data(), 0, nullptr, nullptr),
            CL_INVALID_VALUE);
}

TEST_F(Buffers, LargeFillsAndCopiesReachEveryByte) {
  const Ints pattern = sequence(32);
  // The larger is written past the caches. The host's memory gives it an odd alignment.
  for (const size_t repeats : {10'001, 270'001}) {
    const size_t bytes = 128 * repeats;
    std::vector<char> filled(bytes + 10, 'x');
    cl_mem source = make(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, bytes, &filled[5]);
    EXPECT_CL(
        clEnqueueFillBuffer(queue, source, pattern.data(), 128, 0, bytes, 0, nullptr, nullptr));
    std::vector<char> copied(bytes + 10, 'x');
    EXPECT_CL(
        clEnqueueReadBuffer(queue, source, CL_TRUE, 0, bytes, &copied[3], 0, nullptr, nullptr));
    // A device with memory of its own brings the host's up to date only now.
    void *mapped = clEnqueueMapBuffer(queue, source, CL_TRUE, CL_MAP_READ, 0, bytes, 0, nullptr,
                                      nullptr, nullptr);
    EXPECT_CL(clEnqueueUnmapMemObject(queue, source, mapped, 0, nullptr, nullptr) |
              clFinish(queue));

    std::string want;
    for (size_t index = 0; index < repeats; ++index)
      want.append(reinterpret_cast<const char *>(pattern.data()), 128);
    EXPECT_TRUE(std::string(filled.data(), filled.size()) == "xxxxx" + want + "xxxxx");
    EXPECT_TRUE(std::string(copied.data(), copied.size()) == "xxx" + want + "xxxxxxx");
  }
}

TEST_F(Buffers, RectanglesMayInterleaveButNotOverlap) {
  cl_mem buffer = upload(sequence(12));
  const Triple left{0, 0, 0};
  const Triple size{8, 3, 1};
  const auto copyTo = [&](const Triple &origin) {
    return clEnqueueCopyBufferRect(queue, buffer, buffer, left.data(), origin.data(), size.data(),
                                   16, 0, 16, 0, 0, nullptr, nullptr);
  };
  EXPECT_EQ(copyTo({4, 0, 0}), CL_MEM_COPY_OVERLAP);
  EXPECT_CL(copyTo({8, 0, 0}));
  EXPECT_EQ(download(buffer), (Ints{0, 1, 0, 1, 4, 5, 4, 5, 8, 9, 8, 9}));
}

TEST_F(Buffers, SubBuffersInheritAndShare) {
  cl_mem parent = upload(Ints(64), CL_MEM_HOST_READ_ONLY);
  const cl_buffer_region region{128, 16};
  const cl_buffer_region misaligned{4, 16};
  EXPECT_EQ(refusal(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &misaligned),
            CL_MISALIGNED_SUB_BUFFER_OFFSET);
  cl_mem part = make(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  const cl_int one = 1;
  EXPECT_EQ(clEnqueueWriteBuffer(queue, part, CL_TRUE, 0, 4, &one, 0, nullptr, nullptr),
            CL_INVALID_OPERATION);
  EXPECT_EQ(clEnqueueCopyBuffer(queue, parent, part, 132, 0, 8, 0, nullptr, nullptr),
            CL_MEM_COPY_OVERLAP);
  launch(makeKernel(kIncrement, {part}), 4);
  Ints want(64);
  std::fill_n(&want[32], 4, 1);
  EXPECT_EQ(download(parent), want);
}

TEST_F(Buffers, AnUnalignedHostPointerIsUsedInPlace) {
  std::vector<cl_int> host(1 + 4 * 256);
  cl_mem buffer = make(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 16 * 256, &host[1]);
  launch(makeKernel("kernel void k(global int4 *v) { v[get_global_id(0)] += 3; }", {buffer}), 256);
  void *mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, 16 * 256, 0, nullptr,
                                    nullptr, nullptr);
  EXPECT_EQ(mapped, &host[1]);
  EXPECT_EQ(Ints(host.begin() + 1, host.end()), Ints(4 * 256, 3));
  EXPECT_CL(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr));
  EXPECT_EQ(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_F(Buffers, OneIsFreedOnceItsLastCommandHasEnded) {
  cl_mem buffer = clCreateBuffer(context, 0, 64, nullptr, nullptr);
  std::atomic<bool> isFreed = false;
  const auto note = [](cl_mem, void *flag) { *static_cast<std::atomic<bool> *>(flag) = true; };
  EXPECT_CL(clSetMemObjectDestructorCallback(buffer, note, &isFreed));
  cl_kernel kernel = makeKernel(kIncrement, {buffer});
  cl_event gate = make(clCreateUserEvent, context);
  launch(kernel, 16, {gate});
  EXPECT_CL(clReleaseMemObject(buffer));
  EXPECT_FALSE(isFreed);
  EXPECT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_CL(clFinish(queue));
  EXPECT_TRUE(isFreed);
  EXPECT_EQ(tryLaunch(kernel, 16, 16), CL_INVALID_KERNEL_ARGS);
}

TEST_F(Buffers, KernelsFollowPointersInSharedMemory) {
  struct Node {
    cl_int *value;
  };
  cl_int onStack = 1;
  auto *shared = static_cast<cl_int *>(clSVMAlloc(context, 0, 4 << 20, 4096));
  EXPECT_EQ(reinterpret_cast<uintptr_t>(shared) % 4096, 0U);
  const cl_int five = 5;
  EXPECT_CL(clEnqueueSVMMemFill(queue, shared, &five, 4, 4 << 20, 0, nullptr, nullptr));
  const std::vector<Node> nodes{{&onStack}, {shared + 999'999}};
  cl_kernel kernel =
      makeKernel("typedef struct { global int *value; } Node;"
                 "kernel void k(global Node *n) { *n[get_global_id(0)].value *= 7; }");
  EXPECT_CL(clSetKernelArgSVMPointer(kernel, 0, nodes.data()));
  launch(kernel, 2);
  EXPECT_CL(clFinish(queue));
  EXPECT_EQ(onStack, 7);
  EXPECT_EQ(shared[999'999], 35);
  void *doomed = shared;
  EXPECT_CL(clEnqueueSVMFree(queue, 1, &doomed, nullptr, nullptr, 0, nullptr, nullptr));
}

TEST_F(Buffers, AQuickKernelMayLaterWaitForTheHost) {
  std::atomic<cl_int> flag = 1;
  cl_kernel kernel = makeKernel(R"(
    kernel void k(global atomic_int *flag) {
      while (!atomic_load_explicit(flag, memory_order_acquire, memory_scope_all_devices)) {}
    })");
  EXPECT_CL(clSetKernelArgSVMPointer(kernel, 0, &flag));
  for (int round = 0; round < 10; ++round)
    launch(kernel, 1);
  EXPECT_CL(clFinish(queue));
  flag = 0;
  cl_event waiting = launch(kernel, 1);
  EXPECT_GT(statusOf(waiting), CL_COMPLETE);
  flag = 1;
  EXPECT_CL(clWaitForEvents(1, &waiting));
}
