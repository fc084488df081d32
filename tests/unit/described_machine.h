#pragma once

#include "runtime/host/topology.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

/// A folder laid out as /sys. As on Linux, the second threads of all cores are numbered last.
class DescribedMachine {
public:
  DescribedMachine(unsigned nodes, unsigned cachesPerNode, unsigned coresPerCache,
                   unsigned threadsPerCore)
      : cores_(nodes * cachesPerNode * coresPerCache), threadsPerCore_(threadsPerCore) {
    EXPECT_NE(mkdtemp(root_.data()), nullptr);
    const unsigned perNode = cores_ / nodes;
    write("system/node/online", "0-" + std::to_string(nodes - 1));
    for (unsigned node = 0; node < nodes; ++node)
      write("system/node/node" + std::to_string(node) + "/cpulist", list(node * perNode, perNode));
    for (unsigned cpu = 0; cpu < cpus(); ++cpu) {
      const unsigned core = cpu % cores_;
      const std::string folder = "system/cpu/cpu" + std::to_string(cpu);
      write(folder + "/cache/index3/shared_cpu_list",
            list(core - core % coresPerCache, coresPerCache));
      write(folder + "/topology/thread_siblings_list", list(core, 1));
    }
  }
  ~DescribedMachine() { std::filesystem::remove_all(root_); }

  unsigned cpus() const { return cores_ * threadsPerCore_; }

  void write(const std::string &file, const std::string &text) const {
    const std::filesystem::path path = root_ + "/devices/" + file;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text << "\n";
  }

  /// For a process that may use CPUs [first, end).
  lanewise::Topology read(unsigned first, unsigned end, unsigned seats) const {
    lanewise::CoreSet allowed{};
    for (unsigned cpu = first; cpu < end; ++cpu)
      CPU_SET_S(cpu, sizeof allowed, allowed.data());
    return {root_, allowed, seats};
  }
  lanewise::Topology read() const { return read(0, cpus(), cpus()); }

private:
  std::string list(unsigned first, unsigned count) const {
    std::string text;
    for (; first < cpus(); first += cores_)
      text += (text.empty() ? "" : ",") + std::to_string(first) + "-" +
              std::to_string(first + count - 1);
    return text;
  }

  unsigned cores_;
  unsigned threadsPerCore_;
  std::string root_ = testing::TempDir() + "lanewise-sysfs-XXXXXX";
};
