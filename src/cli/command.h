// What each subcommand implements. CLI11 is slow to compile, so only command_line.cpp sees it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
class Option;
} // namespace CLI

namespace lanewise::cli {

/// The work could not be done. The message is printed, and the exit status is 1.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The command line is wrong. The message is printed, and the exit status is 2.
struct UsageError : Error {
  using Error::Error;
};

class Option {
public:
  explicit Option(CLI::Option *option) : option_(option) {}

  Option required() const;
  Option choices(const std::vector<std::string> &names) const;
  /// What --help calls the value.
  Option valueName(const std::string &name) const;

private:
  CLI::Option *option_;
};

/// Binds arguments to variables. `names` is "-o,--output" for an option and "FILE" for a positional
/// argument. A variable keeps its value if its argument is absent.
class Options {
public:
  Options(CLI::App &app, std::vector<std::string> &arguments) : app_(app), arguments_(arguments) {}

  Option add(const std::string &names, std::string &value, const std::string &help);
  Option add(const std::string &names, uint32_t &value, const std::string &help);
  Option add(const std::string &names, std::optional<uint32_t> &value, const std::string &help);
  /// An option that may be repeated, or all the remaining positional arguments.
  Option add(const std::string &names, std::vector<std::string> &values, const std::string &help);
  /// One to three positive sizes, written N[,N[,N]].
  Option addSizes(const std::string &names, std::vector<uint64_t> &sizes, const std::string &help);
  void addFlag(const std::string &names, bool &value, const std::string &help);
  /// Gathers -D, -I and every other unknown single-dash option, as clBuildProgram takes them.
  void addBuildOptions(std::string &options);
  /// Gathers, unparsed, everything after `--` or from the first word that is no option of ours.
  /// It must be declared last.
  void addTrailingCommand(std::vector<std::string> &words);

private:
  CLI::App &app_;
  std::vector<std::string> &arguments_;
};

class Command {
public:
  struct Help {
    std::string name;
    std::string summary;
    /// Command lines, one to a line.
    std::string examples;
  };

  virtual ~Command() = default;
  virtual Help help() const = 0;
  virtual void declare(Options &options) = 0;
  /// Returns the exit status, or throws Error.
  virtual int run() = 0;
};

/// Parses the arguments, runs the command that they name and returns the exit status.
int runCommandLine(const std::vector<std::unique_ptr<Command>> &commands, int argc, char **argv);

} // namespace lanewise::cli
