// Facts about the machine, and about this process's share of it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lanewise {

/// The process's cores, or fewer if the control group's CPU quota allows fewer.
uint32_t usableCores();
/// Physical memory, or the control group's limit if that is lower.
uint64_t usableMemoryBytes();
/// As many threads as can run kernels in a third of what `ulimit -v` allows; at least one.
uint64_t affordableThreads();

/// The lowest quota, in cores, of the control groups that `membership` (the text of
/// /proc/self/cgroup) names and of their ancestors, in a hierarchy mounted at `root`.
std::optional<uint32_t> quotaCores(std::string_view membership, const std::string &root);

/// 32-bit lanes in this machine's widest vectors.
uint32_t hostLanes();
/// Equal on two machines only if code compiled for one suits the other.
std::string cpuSignature();
std::string cpuBrand();
uint32_t cpuMegahertz();

} // namespace lanewise
