// Gives each run of a GoogleTest program an empty kernel cache of its own.
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

namespace {

class PrivateCache : public testing::Environment {
  void SetUp() override {
    ASSERT_NE(mkdtemp(folder_.data()), nullptr);
    setenv("LANEWISE_CACHE_DIR", folder_.c_str(), 1);
  }

  void TearDown() override {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  std::string folder_ = testing::TempDir() + "lanewise-cache-XXXXXX";
};

const auto *const kRegistered = testing::AddGlobalTestEnvironment(new PrivateCache);

} // namespace
