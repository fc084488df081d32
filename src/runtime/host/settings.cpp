#include "runtime/host/settings.h"

#include "runtime/host/machine.h"

#include <array>
#include <bit>
#include <charconv>
#include <climits>
#include <cstdio>
#include <cstdlib>

#include <unistd.h>

namespace lanewise {
namespace {

constexpr uint32_t kDefaultCacheMebibytes = 1024;
constexpr uint32_t kDefaultBuildSeconds = 1800;
constexpr uint32_t kMaxLanes = 16;

std::string text(const char *name) {
  const char *value = secure_getenv(name);
  return value ? value : "";
}

std::optional<uint32_t> number(const char *name, uint32_t lowest, uint32_t highest) {
  const std::string digits = text(name);
  if (digits.empty())
    return std::nullopt;
  uint32_t value = 0;
  const char *end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value);
  if (error == std::errc() && stop == end && value >= lowest && value <= highest)
    return value;
  rejectSetting(name, "expected a number from " + std::to_string(lowest) + " to " +
                          std::to_string(highest));
  return std::nullopt;
}

/// Absolute, so that it keeps its meaning when the host changes folder.
std::string path(const char *name) {
  const std::string value = text(name);
  return value.empty() || value.starts_with('/') ? value : workingDirectory() + "/" + value;
}

std::string cacheDirectory() {
  if (std::string chosen = path("LANEWISE_CACHE_DIR"); !chosen.empty())
    return chosen;
  if (const std::string base = path("XDG_CACHE_HOME"); !base.empty())
    return base + "/lanewise";
  const std::string home = path("HOME");
  return home.empty() ? home : home + "/.cache/lanewise";
}

std::optional<uint32_t> laneCount() {
  const auto lanes = number("LANEWISE_LANES", 1, kMaxLanes);
  if (!lanes || std::has_single_bit(*lanes))
    return lanes;
  rejectSetting("LANEWISE_LANES", "expected 1, 2, 4, 8 or 16");
  return std::nullopt;
}

uint32_t threadCount() {
  const auto asked = number("LANEWISE_THREADS", 1, kMaxThreads);
  const uint32_t wanted = asked ? *asked : std::min(usableCores(), kMaxThreads);
  return std::min<uint64_t>(wanted, affordableThreads());
}

std::optional<Effort> effort() {
  const std::string name = text("LANEWISE_EFFORT");
  if (name == "quick" || name == "tuned")
    return name == "quick" ? Effort::Quick : Effort::Tuned;
  if (!name.empty())
    rejectSetting("LANEWISE_EFFORT", "expected quick or tuned");
  return std::nullopt;
}

void readDevices(Settings &read) {
  const std::string list = text("LANEWISE_DEVICES");
  if (list == "cuda" || list == "cpu,cuda" || list == "cuda,cpu") {
    read.offersCpu = list != "cuda";
    read.offersCuda = true;
  } else if (!list.empty() && list != "cpu") {
    rejectSetting("LANEWISE_DEVICES", "expected cpu, cuda or cpu,cuda");
  }
}

Settings readSettings() {
  Settings read;
  readDevices(read);
  read.threads = threadCount();
  read.sysfs = path("LANEWISE_SYSFS");
  if (read.sysfs.empty())
    read.sysfs = "/sys";
  read.cpu = text("LANEWISE_CPU");
  read.lanes = laneCount();
  read.effort = effort();
  read.plan = number("LANEWISE_PLAN", 0, INT_MAX);
  read.check = static_cast<CheckLevel>(number("LANEWISE_CHECK", 0, 2).value_or(0));
  read.logsErrors = number("LANEWISE_LOG", 0, 1).value_or(0) != 0;
  read.dumpDirectory = path("LANEWISE_DUMP_DIR");
  read.cacheBytes =
      uint64_t{number("LANEWISE_CACHE_MIB", 0, INT_MAX).value_or(kDefaultCacheMebibytes)} << 20;
  read.cacheDirectory = read.cacheBytes == 0 ? "" : cacheDirectory();
  read.buildSeconds = number("LANEWISE_BUILD_SECONDS", 1, INT_MAX).value_or(kDefaultBuildSeconds);
  read.profileFile = path("LANEWISE_PROFILE");
  read.requestDirectory = path("LANEWISE_REQUEST_DIR");
  return read;
}

} // namespace

const Settings &settings() {
  static const Settings &current = *new Settings(readSettings());
  return current;
}

void rejectSetting(const char *name, const std::string &reason) {
  std::fprintf(stderr, "lanewise: ignoring %s=%s: %s\n", name, text(name).c_str(), reason.c_str());
}

std::string workingDirectory() {
  std::array<char, PATH_MAX> buffer{};
  return getcwd(buffer.data(), buffer.size()) ? buffer.data() : "";
}

} // namespace lanewise
