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

uint64_t pageBytes();
/// Of the largest cache that a core has to itself.
uint64_t ownCacheBytes();
/// Zero if unknown.
uint64_t sharedCacheBytes();
uint32_t cpuMegahertz();

} // namespace lanewise
