#include "cli/commands.h"
#include "cli/driver.h"
#include "cli/files.h"
#include "cli/registration.h"

#include <fmt/format.h>

#include <unistd.h>

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;

class EntryCommand : public Command {
  void declare(Options &options) override {
    options.addFlag("--system", isForSystem_, "For the whole machine, even in a conda environment");
    options.add("--folder", folder_, "For programs that have this folder in OCL_ICD_VENDORS")
        .valueName("FOLDER");
  }

  bool isForSystem_ = false;
  std::string folder_;

protected:
  fs::path entry() const {
    if (isForSystem_ && !folder_.empty())
      throw UsageError("--system and --folder exclude each other");
    fs::path folder = folder_.empty() && !isForSystem_ ? condaVendors() : fs::path(folder_);
    if (folder.empty() && geteuid() != 0)
      throw Error(fmt::format("only root may change {}. Outside a conda environment, give --folder "
                              "FOLDER and set OCL_ICD_VENDORS=FOLDER",
                              kSystemVendors));
    return (folder.empty() ? kSystemVendors : folder) / "lanewise.icd";
  }
};

class RegisterCommand final : public EntryCommand {
  Help help() const override {
    return {"register", "Offer this driver to all programs of the conda environment or the machine",
            "lanewise register\n"
            "lanewise register --folder ~/vendors"};
  }

  int run() override {
    const fs::path file = entry();
    std::error_code problem;
    fs::create_directories(file.parent_path(), problem);
    if (problem)
      throw Error(
          fmt::format("cannot make {}: {}", file.parent_path().string(), problem.message()));
    // Not through a link, which may lead to another installation's entry.
    if (fs::is_symlink(file))
      fs::remove(file);
    writeFile(file, driverPath().string() + "\n");
    fs::permissions(file, fs::perms::group_read | fs::perms::others_read, fs::perm_options::add);
    fmt::print("Wrote {}\n", file.string());
    return 0;
  }
};

class UnregisterCommand final : public EntryCommand {
  Help help() const override {
    return {"unregister", "Undo 'lanewise register'", "lanewise unregister"};
  }

  int run() override {
    const fs::path file = entry();
    std::error_code problem;
    const bool existed = fs::remove(file, problem);
    if (problem)
      throw Error(fmt::format("cannot remove {}: {}", file.string(), problem.message()));
    fmt::print("{} {}\n", existed ? "Removed" : "There is no", file.string());
    return 0;
  }
};

} // namespace

std::unique_ptr<Command> makeRegisterCommand() { return std::make_unique<RegisterCommand>(); }

std::unique_ptr<Command> makeUnregisterCommand() { return std::make_unique<UnregisterCommand>(); }

} // namespace lanewise::cli
