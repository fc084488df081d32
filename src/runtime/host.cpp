#include "runtime/host.h"

#include "abi/cpu_launch.h"
#include "runtime/support/arithmetic.h"
#include "runtime/support/cores.h"
#include "runtime/support/files.h"
#include "runtime/support/function_ref.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <cpuid.h>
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

/// Asked once, since CPUID is slow in a virtual machine.
struct CpuFeatures {
  using Leaf = std::array<unsigned, 4>;
  Leaf basic{}, structured{}, structuredMore{}, extended{};
  /// The registers that the system saves, as XCR0 has them.
  unsigned state = 0;

  CpuFeatures() {
    const auto read = [](Leaf &out, unsigned leaf, unsigned part) {
      __cpuid_count(leaf, part, out[0], out[1], out[2], out[3]);
    };
    read(basic, 1, 0);
    // This names the core.
    basic[1] = 0;
    read(extended, 0x80000001, 0);
    if (__get_cpuid_max(0, nullptr) >= 7) {
      read(structured, 7, 0);
      read(structuredMore, 7, 1);
    }
    if ((basic[2] & bit_OSXSAVE) != 0)
      asm("xgetbv" : "=a"(state) : "c"(0) : "edx");
  }

  bool has(unsigned feature, unsigned registers) const {
    return (structured[1] & feature) != 0 && (state & registers) == registers;
  }
};

const CpuFeatures &cpuFeatures() {
  static const CpuFeatures features;
  return features;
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
  return std::min(processCoreCount(), quota.value_or(UINT32_MAX));
}

uint64_t usableMemoryBytes() {
  static const uint64_t bytes = [] {
    uint64_t lowest = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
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

uint32_t hostLanes() {
  constexpr unsigned kAvxRegisters = 0x06;
  constexpr unsigned kAvx512Registers = 0xe6;
  if (cpuFeatures().has(bit_AVX512F, kAvx512Registers))
    return 16;
  return cpuFeatures().has(bit_AVX2, kAvxRegisters) ? 8 : 4;
}

std::string cpuSignature() {
  const CpuFeatures &cpu = cpuFeatures();
  std::string signature = std::to_string(cpu.state);
  for (const CpuFeatures::Leaf &leaf :
       {cpu.basic, cpu.structured, cpu.structuredMore, cpu.extended})
    for (const unsigned word : leaf)
      signature.append(" ").append(std::to_string(word));
  return signature;
}

std::string cpuBrand() {
  constexpr unsigned kFirstBrandLeaf = 0x80000002;
  std::array<unsigned, 13> words{};
  for (size_t part = 0; part < 3; ++part) {
    unsigned *out = &words[4 * part];
    __get_cpuid(kFirstBrandLeaf + part, out, out + 1, out + 2, out + 3);
  }
  std::string brand(reinterpret_cast<const char *>(words.data()));
  brand.erase(brand.find_last_not_of(' ') + 1);
  brand.erase(0, brand.find_first_not_of(' '));
  return brand.empty() ? "x86-64 CPU" : brand;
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
