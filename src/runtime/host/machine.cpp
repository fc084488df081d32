#include "runtime/host/machine.h"

#include "abi/cpu_launch.h"
#include "runtime/support/arithmetic.h"
#include "runtime/support/cores.h"
#include "runtime/support/files.h"
#include "runtime/support/function_ref.h"

#include <algorithm>
#include <cstdlib>

#include <sys/resource.h>
#include <unistd.h>

namespace lanewise {
namespace {

constexpr const char *kMembershipFile = "/proc/self/cgroup";
constexpr const char *kControlGroupRoot = "/sys/fs/cgroup";

/// Zero for "max", a negative number or an empty text, which all mean no limit.
uint64_t parseLimit(const std::string &text) {
  return std::max(0LL, std::strtoll(text.c_str(), nullptr, 10));
}

/// Visits the folder of each control group that can limit `controller`, in both versions.
void forEachControlGroup(std::string_view membership, const std::string &root,
                         const std::string &controller,
                         FunctionRef<void(const std::string &, bool isUnified)> visit) {
  while (!membership.empty()) {
    const std::string_view line = membership.substr(0, membership.find('\n'));
    membership.remove_prefix(std::min(membership.size(), line.size() + 1));
    const size_t first = line.find(':');
    const size_t second = line.find(':', first + 1);
    if (second == std::string_view::npos)
      continue;
    const std::string controllers(line.substr(first + 1, second - first - 1));
    const bool isUnified = controllers.empty();
    if (!isUnified && ("," + controllers + ",").find("," + controller + ",") == std::string::npos)
      continue;
    const std::string mount = isUnified ? root : std::string(root).append("/").append(controller);
    for (std::string path(line.substr(second + 1)); path.size() > 1 && path.starts_with('/');
         path.resize(path.rfind('/')))
      visit(mount + path, isUnified);
    visit(mount, isUnified);
  }
}

uint64_t listedCacheBytes(int level) {
  return 1024 * parseLimit(readText("/sys/devices/system/cpu/cpu0/cache/index" +
                                    std::to_string(level) + "/size"));
}

} // namespace

std::optional<uint32_t> quotaCores(std::string_view membership, const std::string &root) {
  std::optional<uint32_t> lowest;
  forEachControlGroup(membership, root, "cpu", [&](const std::string &folder, bool isUnified) {
    const std::string text = readText(folder + (isUnified ? "/cpu.max" : "/cpu.cfs_quota_us"));
    const uint64_t quota = parseLimit(text);
    if (quota == 0)
      return;
    const uint64_t period = parseLimit(isUnified ? text.substr(text.find(' ') + 1)
                                                 : readText(folder + "/cpu.cfs_period_us"));
    if (period != 0)
      lowest = std::min<uint64_t>(lowest.value_or(UINT32_MAX), divideUp(quota, period));
  });
  return lowest;
}

uint32_t usableCores() {
  const auto quota = quotaCores(readText(kMembershipFile), kControlGroupRoot);
  return std::min(std::max(countOf(processCores()), 1U), quota.value_or(UINT32_MAX));
}

uint64_t usableMemoryBytes() {
  static const uint64_t bytes = [] {
    uint64_t lowest = sysconf(_SC_PHYS_PAGES) * pageBytes();
    forEachControlGroup(readText(kMembershipFile), kControlGroupRoot, "memory",
                        [&](const std::string &folder, bool isUnified) {
                          const char *file = isUnified ? "/memory.max" : "/memory.limit_in_bytes";
                          if (const uint64_t limit = parseLimit(readText(folder + file)))
                            lowest = std::min(lowest, limit);
                        });
    return lowest;
  }();
  return bytes;
}

uint64_t affordableThreads() {
  // The stack for kernels, and the thread's own stack and arena for malloc.
  constexpr uint64_t kThreadBytes = kKernelStackBytes + (80 << 20);
  rlimit space{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &space);
  return std::max<uint64_t>(space.rlim_cur / 3 / kThreadBytes, 1);
}

uint64_t pageBytes() { return sysconf(_SC_PAGESIZE); }

uint64_t ownCacheBytes() {
  // On Arm, sysconf knows no cache, and the kernel only what the firmware has told it.
  constexpr uint64_t kUsualBytes = 512 << 10;
  static const uint64_t bytes = [] {
    const uint64_t known = std::max<int64_t>(sysconf(_SC_LEVEL2_CACHE_SIZE), 0);
    const uint64_t listed = known != 0 ? known : listedCacheBytes(2);
    return listed != 0 ? listed : kUsualBytes;
  }();
  return bytes;
}

uint64_t sharedCacheBytes() {
  // On AMD, sysconf adds up the caches of all dies, though a core can fill only its own.
  static const uint64_t bytes = listedCacheBytes(3);
  return bytes;
}

uint32_t cpuMegahertz() {
  if (const uint64_t kilohertz =
          parseLimit(readText("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq")))
    return kilohertz / 1000;
  const std::string text = readText("/proc/cpuinfo");
  const size_t colon = text.find(':', text.find("cpu MHz"));
  return colon == std::string::npos ? 0 : parseLimit(text.substr(colon + 1));
}

} // namespace lanewise
