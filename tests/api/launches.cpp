#include "abi/cl_lanewise.h"
#include "session.h"

#include <algorithm>
#include <cfenv>

#include <pthread.h>

using Launches = Session;

TEST_F(Launches, RefusalsSayWhy) {
  cl_kernel kernel = makeKernel(
      "kernel void k(global int *out, local int *tile) { *out = tile[get_local_id(0)]; }",
      {upload({0})}, "-cl-std=CL1.2");
  const auto refuses = [&](size_t items, size_t groupItems, cl_int code, const char *reason) {
    EXPECT_EQ(tryLaunch(kernel, items, groupItems), code);
    EXPECT_NE(reports().find(reason), std::string::npos) << reports();
  };
  refuses(8, 8, CL_INVALID_KERNEL_ARGS, "argument 1 ('tile') of kernel 'k' is not set");
  EXPECT_CL(clSetKernelArg(kernel, 1, SIZE_MAX, nullptr));
  refuses(8, 8, CL_OUT_OF_RESOURCES, "bytes of local memory");
  refuses(10, 4, CL_INVALID_WORK_GROUP_SIZE, "must divide the range, 10 x 1 x 1");
  refuses(8192, 8192, CL_INVALID_WORK_ITEM_SIZE,
          isCpu() ? "its limit is 4096" : "its limit is 1024");
}

TEST_F(Launches, EveryItemRunsOnceWhateverTheShape) {
  for (const char *source :
       {"kernel void k(global int *v) { ++v[get_global_linear_id()]; }",
        "kernel void k(global int *v) { v[get_global_linear_id()] += get_local_size(2) > 0; }"}) {
    cl_kernel kernel = makeKernel(source);
    for (const Triple &size : std::vector<Triple>{
             {1, 1, 1}, {100003, 1, 1}, {129, 9, 1}, {1, 5000, 1}, {3, 5, 701}, {4100, 17, 3}}) {
      const size_t items = size[0] * size[1] * size[2];
      cl_mem counts = upload(Ints(items));
      EXPECT_CL(clSetKernelArg(kernel, 0, sizeof counts, &counts));
      for (int round = 0; round < 3; ++round)
        EXPECT_CL(clEnqueueNDRangeKernel(queue, kernel, 3, nullptr, size.data(), nullptr, 0,
                                         nullptr, nullptr));
      EXPECT_EQ(download(counts), Ints(items, 3));
    }
  }
}

TEST_F(Launches, TheSourceChoosesTheLocalSizeThatTheHostLeavesOut) {
  cl_mem out = upload({0});
  for (const std::string attribute : {"work_group_size_hint", "reqd_work_group_size"}) {
    const std::string source =
        "kernel __attribute__((" + attribute + "(6, 1, 1)))" +
        "void k(global int *o) { if (!get_global_id(0)) *o += get_local_size(0); }";
    cl_kernel kernel = makeKernel(source.c_str(), {out});
    EXPECT_EQ(info<std::string>(clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES),
              attribute + "(6,1,1)");
    launch(kernel, 960);
  }
  EXPECT_EQ(download(out), Ints{12});
}

TEST_F(Launches, ArgumentsAreCapturedAtEnqueue) {
  cl_mem out = upload(Ints(3));
  cl_kernel kernel = makeKernel("typedef struct { int at, pad[700], value; } Large;"
                                "kernel void k(global int *o, Large l) { o[l.at] = l.value; }",
                                {out});
  cl_event gate = make(clCreateUserEvent, context);
  for (cl_int index = 0; index < 3; ++index) {
    const Ints large(702, index);
    EXPECT_CL(clSetKernelArg(kernel, 1, 702 * sizeof(cl_int), large.data()));
    launch(kernel, 1, {gate});
  }
  EXPECT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(download(out), sequence(3));
}

TEST_F(Launches, AHostThreadNeedsLittleStack) {
  cl_mem values = upload({7});
  cl_kernel kernel = makeKernel(R"(
    kernel void k(global int *v) {
      volatile int table[100000];
      for (int i = 0; i < 100000; i++) table[i] = 2 * i;
      *v = table[*v] / 2 + 1;
    })",
                                {values});
  std::function<void()> body = [&] {
    for (int round = 0; round < 20; ++round) {
      launch(kernel, 1);
      EXPECT_CL(clFinish(queue));
    }
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 64 << 10);
  pthread_t thread{};
  const auto run = [](void *function) -> void * {
    (*static_cast<std::function<void()> *>(function))();
    return nullptr;
  };
  ASSERT_EQ(pthread_create(&thread, &attributes, run, &body), 0);
  pthread_join(thread, nullptr);
  EXPECT_EQ(download(values), Ints{27});
}

TEST_F(Launches, SubGroupQueriesAgreeWithTheKernel) {
  cl_mem out = upload(Ints(2));
  cl_kernel kernel = makeKernel(R"(
    kernel void k(global int *o) {
      if (!get_global_id(0)) vstore2((int2)(get_max_sub_group_size(), get_num_sub_groups()), 0, o);
    })",
                                {out});
  for (const size_t items : {3, 40}) {
    const auto ask = [&](cl_kernel_sub_group_info name) {
      return static_cast<cl_int>(
          info<size_t>(clGetKernelSubGroupInfo, kernel, device, name, sizeof items, &items));
    };
    EXPECT_CL(tryLaunch(kernel, items, items));
    EXPECT_EQ(download(out), (Ints{ask(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE),
                                   ask(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE)}));
  }
}

TEST_F(Launches, TheHostSetsTheStageInGrid) {
  cl_mem out = upload(Ints(3));
  cl_kernel kernel = makeKernel(R"(
    kernel void k(global int *o) {
      if (!get_global_id(0))
        vstore3((int3)(get_stage_in_grid_origin(0), get_stage_in_grid_size(0),
                       get_stage_in_grid_size(1)), 0, o);
    })",
                                {out});
  const auto run = [&] {
    launch(kernel, 24);
    return download(out);
  };
  EXPECT_EQ(run(), (Ints{0, 24, 1}));
  const size_t origin = 5;
  const size_t size[] = {70, 80};
  EXPECT_CL(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_STAGE_IN_ORIGIN_LANEWISE, 8, &origin));
  EXPECT_CL(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_STAGE_IN_SIZE_LANEWISE, 16, size));
  EXPECT_EQ(run(), (Ints{5, 70, 80}));
  EXPECT_CL(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_STAGE_IN_SIZE_LANEWISE, 0, nullptr));
  EXPECT_EQ(run(), (Ints{5, 24, 1}));
}

TEST_F(Launches, AGridBarrierNeedsAllGroupsToRunAtOnce) {
  cl_kernel kernel = makeKernel(R"(
    kernel void k(global int *v) {
      size_t g = get_global_id(0);
      int mirrored = v[get_global_size(0) - 1 - g];
      grid_barrier();
      v[g] = mirrored;
    })");
  const auto groups = info<size_t>(clGetKernelWorkGroupInfo, kernel, device,
                                   CL_KERNEL_MAX_CONCURRENT_GROUPS_LANEWISE);
  Ints want = sequence(32 * groups);
  cl_mem values = upload(want);
  EXPECT_CL(clSetKernelArg(kernel, 0, sizeof values, &values));
  for (int round = 0; round < 3; ++round)
    EXPECT_CL(tryLaunch(kernel, 32 * groups, 32));
  std::ranges::reverse(want);
  EXPECT_EQ(download(values), want);
  EXPECT_EQ(tryLaunch(kernel, 32 * groups, 16), CL_OUT_OF_RESOURCES);
}

TEST_F(Launches, ANativeKernelGetsItsBuffers) {
  struct Arguments {
    cl_int addend;
    cl_int *values;
  } arguments{40, nullptr};
  cl_mem buffer = upload({2});
  const void *place = static_cast<const void *>(&arguments.values);
  const auto add = [](void *block) {
    *static_cast<Arguments *>(block)->values += static_cast<Arguments *>(block)->addend;
  };
  EXPECT_CL(clEnqueueNativeKernel(queue, add, &arguments, sizeof arguments, 1, &buffer, &place, 0,
                                  nullptr, nullptr));
  EXPECT_EQ(download(buffer), Ints{42});
}

TEST_F(Launches, TheHostKeepsItsFloatingPointModesAndFlags) {
  cl_kernel kernel =
      makeKernel("kernel void k(global float *v) { v[0] = 1 / v[1]; v[2] = 1 / (3 + v[1]); }",
                 {upload(Ints(3))});
  std::feclearexcept(FE_ALL_EXCEPT);
  std::fesetround(FE_UPWARD);
  feenableexcept(FE_ALL_EXCEPT);
  // Most of Arm's cores cannot trap.
  const int traps = fegetexcept();
  cl_int status = CL_SUCCESS;
  for (int round = 0; round < 50; ++round)
    status |= tryLaunch(kernel, 1, 1) | clFinish(queue);
  EXPECT_EQ(fedisableexcept(FE_ALL_EXCEPT), traps);
  EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_CL(status);
}

TEST_F(Launches, GroupsThatWaitForEachOtherEndOnSeveralQueues) {
  const auto units = info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS);
  const char *source = R"(
    kernel void k(global atomic_int *arrived) {
      int goal = (atomic_fetch_add(arrived, 1) / get_global_size(0) + 1) * get_global_size(0);
      while (atomic_load(arrived) < goal) {}
    })";
  std::vector<std::jthread> hosts;
  for (int host = 0; host < 3; ++host)
    hosts.emplace_back([&, own = makeQueue(), arrived = upload(Ints(1))] {
      cl_kernel kernel = makeKernel(source, {arrived});
      const size_t items = units;
      const size_t one = 1;
      for (int round = 0; round < 20; ++round)
        EXPECT_CL(
            clEnqueueNDRangeKernel(own, kernel, 1, nullptr, &items, &one, 0, nullptr, nullptr));
      EXPECT_CL(clFinish(own));
      EXPECT_EQ(download(arrived), Ints{static_cast<cl_int>(20 * units)});
    });
}
