#include "runtime/build/cache.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "runtime/host/settings.h"

#include <fmt/format.h>

namespace lanewise::cli {
namespace {

class CacheCommand final : public Command {
  Help help() const override {
    return {"cache", "Show or clear the cache of compiled kernels",
            "lanewise cache\nlanewise cache clear"};
  }

  void declare(Options &options) override {
    options.add("ACTION", action_, "What to do; the default is show").choices({"show", "clear"});
    options.addFlag("--clear", clear_, "The same as the action clear");
  }

  int run() override {
    const std::string &folder = settings().cacheDirectory;
    if (folder.empty()) {
      fmt::print("The cache is off: LANEWISE_CACHE_MIB is 0, or there is no home folder.\n");
      return 0;
    }
    const CacheUsage usage = cacheUsage();
    if (action_ == "show" && !clear_) {
      fmt::print("folder   {}\nentries  {}\nsize     {} of {}\n", folder, usage.entries,
                 formatBytes(usage.bytes), formatBytes(settings().cacheBytes));
      return 0;
    }
    clearCache();
    // Other processes may be adding entries, so only a cache that did not shrink is a failure.
    if (usage.entries != 0 && cacheUsage().entries >= usage.entries)
      throw Error(fmt::format("cannot remove the entries in {}; is it read-only?", folder));
    fmt::print("Removed {} entries ({}) from {}\n", usage.entries, formatBytes(usage.bytes),
               folder);
    return 0;
  }

  std::string action_ = "show";
  bool clear_ = false;
};

} // namespace

std::unique_ptr<Command> makeCacheCommand() { return std::make_unique<CacheCommand>(); }

} // namespace lanewise::cli
