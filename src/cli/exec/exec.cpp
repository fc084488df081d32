#include "cli/commands.h"
#include "cli/driver.h"
#include "cli/exec/hot_kernels.h"
#include "cli/exec/profile.h"
#include "cli/files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <csignal>
#include <cstring>
#include <filesystem>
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

struct TemporaryFolder {
  TemporaryFolder() {
    if (!mkdtemp(path.data()))
      throw Error(fmt::format("cannot make a temporary folder: {}", std::strerror(errno)));
  }
  TemporaryFolder(const TemporaryFolder &) = delete;
  TemporaryFolder &operator=(const TemporaryFolder &) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::string path =
      std::filesystem::absolute(std::filesystem::temp_directory_path() / "lanewise-XXXXXX");
};

class ExecCommand final : public Command {
  Help help() const override {
    return {"exec", "Run an OpenCL program on Lanewise, without root or configuration",
            "lanewise exec -- clinfo\n"
            "lanewise exec --check -- python3 simulate.py\n"
            "lanewise exec --explain -- python3 simulate.py\n"
            "lanewise exec --profile --trace trace.json -- ./solver input.dat"};
  }

  void declare(Options &options) override {
    options.addFlag("--check", check_, "Check the kernels' memory accesses and barriers");
    options.addFlag("--profile", profile_, "Print the time in kernels, builds and copies");
    options.addFlag("--explain", explain_,
                    "Explain the hottest kernels, line by line, as they ran");
    options.add("--html", html_, "Write that explanation as one web page").valueName("FILE");
    options.add("--trace", trace_, "Write a trace that Perfetto opens").valueName("FILE");
    options.addTrailingCommand(words_);
  }

  int run() override {
    if (words_.empty())
      throw UsageError("exec needs a command, as in: lanewise exec -- clinfo");
    selectDriver();
    if (check_)
      enableChecks();
    explain_ |= !html_.empty();
    return profile_ || explain_ || !trace_.empty() ? runProfiled() : becomeCommand(words_);
  }

  int runProfiled() {
    for (const std::string &output : {trace_, html_})
      if (!output.empty())
        requireWritable(output);
    // Every process of the command opens this file by name, and it vanishes when we end.
    const std::unique_ptr<FILE, int (*)(FILE *)> file(std::tmpfile(), std::fclose);
    if (!file)
      throw Error(fmt::format("cannot make a temporary file: {}", std::strerror(errno)));
    const std::string events = fmt::format("/proc/{}/fd/{}", getpid(), fileno(file.get()));
    setenv("LANEWISE_PROFILE", events.c_str(), 1);
    std::optional<TemporaryFolder> requests;
    if (explain_) {
      setenv("LANEWISE_REQUEST_DIR", requests.emplace().path.c_str(), 1);
      // Its cache would hand us binaries, which have no source to show.
      setenv("PYOPENCL_NO_CACHE", "1", 0);
    }
    const int status = runToEnd(words_);
    const bool hasRun = status != kNotFound && status != kCannotExecute;
    if (profile_ && hasRun)
      fmt::print(stderr, "{}", summariseProfile(events));
    if (!trace_.empty())
      writeTrace(events, trace_);
    if (explain_ && hasRun)
      show(explainHotKernels(events, requests->path));
    return status;
  }

  void show(const std::vector<Report> &reports) const {
    if (reports.empty())
      fmt::print(stderr, "lanewise: the command launched no kernel\n");
    if (!html_.empty())
      return writeFile(html_, renderHtml(fmt::format("{}", fmt::join(words_, " ")), reports));
    for (const Report &report : reports)
      fmt::print(stderr, "\n{}", renderText(report, stderr));
  }

  bool check_ = false;
  bool profile_ = false;
  bool explain_ = false;
  std::string trace_;
  std::string html_;
  std::vector<std::string> words_;
};

} // namespace

std::unique_ptr<Command> makeExecCommand() { return std::make_unique<ExecCommand>(); }

} // namespace lanewise::cli
