#include "cli/commands.h"
#include "cli/driver.h"
#include "cli/exec/profile.h"
#include "cli/files.h"

#include <fmt/format.h>

#include <csignal>
#include <cstring>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace lanewise::cli {
namespace {

// Exit statuses, as a shell gives them.
constexpr int kCannotExecute = 126;
constexpr int kNotFound = 127;
constexpr int kFirstSignal = 128;

/// Returns an exit status only if the command could not be started.
int becomeCommand(std::vector<std::string> &words) {
  std::vector<char *> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string &word) { return word.data(); });
  execvp(arguments[0], arguments.data());
  const int code = errno;
  fmt::print(stderr, "lanewise: cannot run {}: {}\n", words[0], std::strerror(code));
  return code == ENOENT ? kNotFound : kCannotExecute;
}

int runToEnd(std::vector<std::string> &words) {
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = fork();
  if (child < 0)
    throw Error(fmt::format("cannot start a process: {}", std::strerror(errno)));
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    _exit(becomeCommand(words));
  }
  // Ctrl-C reaches the command too, and its profile so far is still worth printing.
  std::signal(SIGINT, SIG_IGN);
  int status = 0;
  waitpid(child, &status, 0);
  std::signal(SIGINT, SIG_DFL);
  return WIFSIGNALED(status) ? kFirstSignal + WTERMSIG(status) : WEXITSTATUS(status);
}

class ExecCommand final : public Command {
  Help help() const override {
    return {"exec", "Run an OpenCL program on Lanewise, without root or configuration",
            "lanewise exec -- clinfo\n"
            "lanewise exec --check -- python3 simulate.py\n"
            "lanewise exec --profile --trace trace.json -- ./solver input.dat"};
  }

  void declare(Options &options) override {
    options.addFlag("--check", check_, "Check the kernels' memory accesses and barriers");
    options.addFlag("--profile", profile_, "Print the time in kernels, builds and copies");
    options.add("--trace", trace_, "Write a trace that Perfetto opens").valueName("FILE");
    options.addTrailingCommand(words_);
  }

  int run() override {
    if (words_.empty())
      throw UsageError("exec needs a command, as in: lanewise exec -- clinfo");
    selectDriver();
    if (check_)
      enableChecks();
    return profile_ || !trace_.empty() ? runProfiled() : becomeCommand(words_);
  }

  int runProfiled() {
    if (!trace_.empty())
      requireWritable(trace_);
    // Every process of the command opens this file by name, and it vanishes when we end.
    const std::unique_ptr<FILE, int (*)(FILE *)> file(std::tmpfile(), std::fclose);
    if (!file)
      throw Error(fmt::format("cannot make a temporary file: {}", std::strerror(errno)));
    const std::string events = fmt::format("/proc/{}/fd/{}", getpid(), fileno(file.get()));
    setenv("LANEWISE_PROFILE", events.c_str(), 1);
    const int status = runToEnd(words_);
    if (profile_ && status != kNotFound && status != kCannotExecute)
      fmt::print(stderr, "{}", summariseProfile(events));
    if (!trace_.empty())
      writeTrace(events, trace_);
    return status;
  }

  bool check_ = false;
  bool profile_ = false;
  std::string trace_;
  std::vector<std::string> words_;
};

} // namespace

std::unique_ptr<Command> makeExecCommand() { return std::make_unique<ExecCommand>(); }

} // namespace lanewise::cli
