#pragma once

#include "abi/variant.h"

#include <cstdint>
#include <optional>
#include <string>

namespace lanewise {

inline constexpr uint32_t kMaxThreads = 1024;

/// What the environment's LANEWISE_ variables ask for.
struct Settings {
  /// LANEWISE_DEVICES: whether it names `cpu` and `cuda`.
  bool offersCpu = true;
  bool offersCuda = false;
  /// LANEWISE_THREADS: threads that run kernels.
  uint32_t threads = 1;
  /// LANEWISE_SYSFS: where the machine's topology is described.
  std::string sysfs;
  /// LANEWISE_CPU and LANEWISE_LANES, as given. targetCpu() says what comes of them.
  std::string cpu;
  std::optional<uint32_t> lanes;
  /// LANEWISE_EFFORT: every launch runs quick code, or every launch tuned code.
  std::optional<Effort> effort;
  /// LANEWISE_PLAN: the plan of all tuned code, modulo kPlanCount, in place of the fastest.
  std::optional<uint32_t> plan;
  /// LANEWISE_CHECK: what kernels check, from 0 to 2.
  CheckLevel check = CheckLevel::Off;
  /// LANEWISE_LOG: what a context's callback is told also goes to stderr.
  bool logsErrors = false;
  /// LANEWISE_DUMP_DIR: where the compiler writes each variant's IR and assembly.
  std::string dumpDirectory;
  /// LANEWISE_CACHE_DIR: an absolute path; empty if there is no cache.
  std::string cacheDirectory;
  /// LANEWISE_CACHE_MIB: the size to which the cache is pruned. Zero turns it off.
  uint64_t cacheBytes = 0;
  /// LANEWISE_BUILD_SECONDS: the longest that the compiler may work on one request.
  uint32_t buildSeconds = 0;
  /// LANEWISE_PROFILE: a file to which launches, copies and builds are appended.
  std::string profileFile;
  /// LANEWISE_REQUEST_DIR: where `lanewise exec --explain` collects what the profile refers to.
  std::string requestDirectory;
};

/// Reads the environment at the first call. A bad value is reported on stderr and then ignored.
const Settings &settings();
void rejectSetting(const char *name, const std::string &reason);

/// Empty if the folder has been deleted.
std::string workingDirectory();

} // namespace lanewise
