// A libcuda that runs nothing. Device memory is host memory, and a launch goes to the test.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace lanewise::cuda {

struct MockLaunch {
  std::string kernel;
  std::array<unsigned, 3> groups;
  std::array<unsigned, 3> groupSize;
  unsigned sharedBytes;
  bool isCooperative;
  /// As many, and as large, as the PTX itself declares.
  std::vector<std::vector<uint8_t>> parameters;
};

struct MockDriver {
  int initStatus = 0;
  int launchStatus = 0;
  int liveBuffers = 0;
  std::function<void(const MockLaunch &)> onLaunch = [](const MockLaunch &) {};
};

MockDriver &mockDriver();

} // namespace lanewise::cuda
