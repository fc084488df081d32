#include "abi/cpu_launch.h"
#include "abi/manifest_lines.h"
#include "cuda/program.h"
#include "mock_driver.h"

#include <gtest/gtest.h>

#include <cstring>
#include <fstream>

namespace lanewise::cuda {
namespace {

struct Pair {
  int8_t tag;
  int64_t value;
};

template <typename T> T as(const std::vector<uint8_t> &bytes) {
  T value{};
  EXPECT_EQ(bytes.size(), sizeof value);
  std::memcpy(&value, bytes.data(), std::min(bytes.size(), sizeof value));
  return value;
}

std::string readPtx() {
  std::ifstream file(KERNELS_PTX);
  return {std::istreambuf_iterator<char>(file), {}};
}

class Launcher : public testing::Test {
protected:
  Launcher() {
    mockDriver().onLaunch = [this](const MockLaunch &launch) { launches.push_back(launch); };
  }
  ~Launcher() override {
    EXPECT_EQ(mockDriver().liveBuffers, 0);
    mockDriver() = {};
  }

  std::string errorOf(std::string_view kernel, const NDRange &range,
                      const std::vector<KernelArgument> &arguments) const {
    try {
      return program.launch(kernel, range, arguments);
    } catch (const Error &error) {
      return error.what();
    }
  }

  const Device device;
  const Program program{readPtx()};
  const NDRange tile{.dimensions = 2, .global{16, 4, 1}};
  std::vector<MockLaunch> launches;
};

TEST_F(Launcher, PassesEachParameterThatThePtxDeclares) {
  const Buffer out(64);
  const NDRange range{2, {5, 1ULL << 40, 0}, {24, 6, 1}, Extent{8, 3, 1}};
  program.launch(
      "mixed", range,
      {byValue(int8_t{-3}), byValue(Pair{1, 99}), LocalMemory{130}, LocalMemory{32}, &out});

  ASSERT_EQ(launches.size(), 1U);
  const MockLaunch &launch = launches[0];
  EXPECT_EQ(launch.groups, (std::array{3U, 2U, 1U}));
  EXPECT_EQ(launch.groupSize, (std::array{8U, 3U, 1U}));
  EXPECT_EQ(launch.sharedBytes, 256U + 32U);
  EXPECT_FALSE(launch.isCooperative);
  ASSERT_EQ(launch.parameters.size(), 7U);
  EXPECT_EQ(as<int8_t>(launch.parameters[0]), -3);
  EXPECT_EQ(as<Pair>(launch.parameters[1]).value, 99);
  EXPECT_EQ(as<uint32_t>(launch.parameters[2]), 0U);
  EXPECT_EQ(as<uint32_t>(launch.parameters[3]), 256U);
  EXPECT_EQ(as<DeviceAddress>(launch.parameters[4]), out.address());
  EXPECT_EQ(as<Extent>(launch.parameters[5]), range.offset);
  EXPECT_EQ(as<uint32_t>(launch.parameters[6]), 2U);
}

TEST_F(Launcher, FormatsPrintfRecords) {
  const uint32_t format = manifestFromLines(readPtx())->printfFormats.at(0).id;
  mockDriver().onLaunch = [&](const MockLaunch &launch) {
    EXPECT_EQ(launch.groupSize, (std::array{8U, 4U, 1U}));
    auto *header = as<PrintfBufferHeader *>(launch.parameters.at(1));
    const std::array record{format, as<uint32_t>(launch.parameters[0])};
    std::memcpy(header + 1, record.data(), sizeof record);
    header->used += sizeof record;
  };
  EXPECT_EQ(program.launch("greet", tile, {byValue(42)}), "n is 42\n");
}

TEST_F(Launcher, StartsAllGroupsTogetherForTheGridBarrier) {
  int count = 0;
  mockDriver().onLaunch = [&](const MockLaunch &launch) {
    ++count;
    EXPECT_TRUE(launch.isCooperative);
    EXPECT_EQ(*as<uint64_t *>(launch.parameters.at(0)), 0U);
  };
  program.launch("together", {.global{8, 1, 1}, .local = Extent{4, 1, 1}}, {});
  EXPECT_EQ(count, 1);
}

TEST_F(Launcher, RefusesWhatTheManifestForbids) {
  EXPECT_EQ(errorOf("absent", tile, {}), "the program has no kernel 'absent'");
  EXPECT_EQ(errorOf("together", tile, {}), "'together' needs a local size");
  EXPECT_EQ(errorOf("greet", tile, {}), "'greet' takes 1 arguments, not 0");
  EXPECT_EQ(errorOf("greet", tile, {byValue(1.0)}),
            "argument 'n' of 'greet' must have the type int");
  EXPECT_EQ(errorOf("greet", {.local = Extent{1, 1, 1}}, {byValue(1)}),
            "'greet' requires the local size [8, 4, 1]");
  EXPECT_EQ(errorOf("greet", {.global{9, 4, 1}}, {byValue(1)}),
            "'greet' cannot run a range of [9, 4, 1] in groups of [8, 4, 1]");
  EXPECT_TRUE(launches.empty());
  EXPECT_THROW(Program(".version 7.8"), Error);
}

TEST_F(Launcher, ReportsTheDriversErrors) {
  mockDriver().launchStatus = 701;
  EXPECT_EQ(errorOf("greet", tile, {byValue(1)}),
            "cuLaunchKernel failed with CUDA_ERROR_MOCK (701)");
  mockDriver().initStatus = 100;
  EXPECT_THROW(Device(), Unavailable);
}

} // namespace
} // namespace lanewise::cuda
