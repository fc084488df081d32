#include "runtime/host/machine.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

using namespace lanewise;

namespace {

class CpuQuota : public testing::Test {
protected:
  void SetUp() override { ASSERT_NE(mkdtemp(root.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(root); }

  void write(const std::string &file, const char *text) const {
    const std::filesystem::path path = root + file;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }

  std::string root = testing::TempDir() + "lanewise-cgroup-XXXXXX";
};

} // namespace

TEST_F(CpuQuota, IsTheLowestAmongAncestorsRoundedUp) {
  write("/job/step/cpu.max", "max 100000\n");
  EXPECT_EQ(quotaCores("0::/job/step\n", root), std::nullopt);
  write("/job/cpu.max", "250000 100000\n");
  write("/cpu.max", "800000 100000\n");
  EXPECT_EQ(quotaCores("0::/job/step\n", root), 3U);
}

TEST_F(CpuQuota, IsReadFromTheOlderHierarchyToo) {
  const char *membership = "5:cpuset:/other\n4:cpu,cpuacct:/hidden/by/container\n";
  write("/cpu/cpu.cfs_period_us", "100000\n");
  write("/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(quotaCores(membership, root), std::nullopt);
  write("/cpu/cpu.cfs_quota_us", "50000\n");
  EXPECT_EQ(quotaCores(membership, root), 1U);
}
