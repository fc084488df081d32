#include "cli/commands.h"
#include "cli/driver.h"
#include "cli/json_output.h"
#include "cli/registration.h"
#include "cli/terminal.h"
#include "runtime/build/build_service.h"
#include "runtime/build/cache.h"
#include "runtime/build/target_cpu.h"
#include "runtime/host/settings.h"

#include <fmt/format.h>

#include <unistd.h>

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;

/// Empty if the compiler answers. A source that names the time is never served from the cache.
std::string compilerFault() {
  const std::string_view source = "constant char now[] = __TIME__;";
  const Reply reply = serve(CompileRequest{.unit = {.content = Bytes(source.begin(), source.end())},
                                           .output = BinaryKind::Object});
  return reply.outcome == Outcome::Success ? "" : reply.log.substr(0, reply.log.find('\n')) + ".";
}

bool canCreateFilesIn(fs::path folder) {
  std::error_code ignored;
  while (!fs::exists(folder, ignored) && folder.has_relative_path())
    folder = folder.parent_path();
  return fs::is_directory(folder, ignored) && access(folder.c_str(), W_OK | X_OK) == 0;
}

Json describe(const Registration &registration) {
  return {{"owner", registration.owner},
          {"found", !registration.library.empty()},
          {"library", registration.library},
          {"cause", registration.cause}};
}

Json gather() {
  const std::vector<Registration> registrations = examineRegistrations();
  Json others = Json::array();
  std::ranges::transform(registrations.begin() + 1, registrations.end(), std::back_inserter(others),
                         describe);
  cl_device_id device = openDevice();
  const CacheUsage usage = cacheUsage();
  return {
      {"version", LANEWISE_VERSION},
      {"driver", driverPath().string()},
      {"compiler_fault", compilerFault()},
      {"device",
       {{"name", deviceInfo<std::string>(device, CL_DEVICE_NAME)},
        {"version", deviceInfo<std::string>(device, CL_DEVICE_VERSION)},
        {"threads", deviceInfo<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS)},
        {"lanes", targetCpu().lanes},
        {"memory_bytes", deviceInfo<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE)},
        {"local_memory_bytes", deviceInfo<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE)},
        {"spirv", !deviceInfo<std::string>(device, CL_DEVICE_IL_VERSION).empty()}}},
      {"cache",
       {{"folder", settings().cacheDirectory},
        {"writable", canCreateFilesIn(settings().cacheDirectory)},
        {"entries", usage.entries},
        {"bytes", usage.bytes},
        {"limit_bytes", settings().cacheBytes}}},
      {"loader", describe(registrations.front())},
      {"other_loaders", others},
  };
}

void printRow(std::string_view label, const std::string &text) {
  fmt::print("{}{}\n", coloured(fmt::format("{:10}", label), Colour::Bold), text);
}

void printCache(const Json &cache) {
  const std::string folder = cache["folder"];
  if (folder.empty())
    return printRow("cache", "off");
  printRow("cache", fmt::format("{}: {} entries, {} of {}", folder, cache["entries"].dump(),
                                formatBytes(cache["bytes"]), formatBytes(cache["limit_bytes"])));
  if (!cache["writable"])
    printRow("", coloured("not writable, so kernels are compiled at each start", Colour::Yellow));
}

/// Returns whether it finds this driver.
bool printLoader(const Json &loader) {
  std::error_code ignored;
  const std::string library = loader["library"];
  const bool isThis = fs::equivalent(library, driverPath(), ignored);
  std::string verdict = coloured("finds this driver", Colour::Green);
  if (library.empty())
    verdict =
        coloured("does not find Lanewise: ", Colour::Red) + loader["cause"].get<std::string>();
  else if (!isThis)
    verdict = coloured("finds another copy of Lanewise: ", Colour::Yellow) + library;
  printRow("loader", fmt::format("{}: {}", loader["owner"].get<std::string>(), verdict));
  return isThis;
}

void printLoaders(const Json &info) {
  bool allFind = printLoader(info["loader"]);
  for (const Json &loader : info["other_loaders"])
    allFind &= printLoader(loader);
  if (allFind)
    return;
  printRow("", "To run one program on this driver: lanewise exec -- COMMAND");
  printRow("", "To offer it to all: lanewise register");
}

void print(const Json &info) {
  const Json &device = info["device"];
  const std::string fault = info["compiler_fault"];
  printRow("version", device["version"]);
  printRow("driver", info["driver"]);
  printRow("compiler", fault.empty() ? "works" : coloured(fault, Colour::Red));
  printRow("device", fmt::format("{}: {} threads, {} lanes", device["name"].get<std::string>(),
                                 device["threads"].dump(), device["lanes"].dump()));
  printRow("memory", fmt::format("{} global, {} local", formatBytes(device["memory_bytes"]),
                                 formatBytes(device["local_memory_bytes"])));
  printRow("SPIR-V", device["spirv"] ? "accepted" : "not accepted: built without the translator");
  printCache(info["cache"]);
  printLoaders(info);
}

class InfoCommand final : public Command {
  Help help() const override {
    return {"info", "Show the device, the cache and whether the OpenCL loader finds Lanewise",
            "lanewise info"};
  }

  void declare(Options &options) override { options.addFlag("--json", json_, "Print JSON"); }

  int run() override {
    const Json info = gather();
    if (json_)
      fmt::print("{}", formatJson(info));
    else
      print(info);
    return info["compiler_fault"].get<std::string>().empty() ? 0 : 1;
  }

  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> makeInfoCommand() { return std::make_unique<InfoCommand>(); }

} // namespace lanewise::cli
