#include "runtime/build/compiler_process.h"

#include "runtime/support/cores.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace lanewise {
namespace {

constexpr uint64_t kMaxReplyBytes = uint64_t{1} << 31;
constexpr size_t kMaxErrorOutputBytes = 4096;

using LengthPrefix = std::array<uint8_t, sizeof(uint64_t)>;

/// The host's LD_PRELOAD, LD_LIBRARY_PATH and CPATH are not meant for the compiler.
std::vector<char *> compilerEnvironment() {
  std::vector<char *> kept;
  for (char **entry = environ; entry && *entry; ++entry) {
    const std::string_view variable = *entry;
    if (variable.starts_with("LANEWISE_") || variable.starts_with("TMPDIR="))
      kept.push_back(*entry);
  }
  kept.push_back(nullptr);
  return kept;
}

/// A host that closed its standard streams would otherwise print into our descriptors.
Descriptor aboveStandardStreams(int number) {
  Descriptor original(number);
  if (number > STDERR_FILENO)
    return original;
  return Descriptor(fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

int spawn(std::atomic<pid_t> &started, std::string program, Priority priority,
          const Descriptor &socket, const Descriptor &output) {
  const std::vector<char *> environment = compilerEnvironment();
  std::string idle = kIdleCompilerOption;
  const std::array<char *, 3> arguments = {program.data(),
                                           priority == Priority::Idle ? idle.data() : nullptr};

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, socket.number(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, output.number(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, output.number(), STDERR_FILENO);

  // In a group of its own, the compiler outlives a Ctrl-C that the host handles.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t pid = 0;
  const int error =
      posix_spawn(&pid, program.c_str(), &files, &attributes, arguments.data(), environment.data());
  started = pid;
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

/// The wait status, unless the host has reaped the process; its id may then be another's.
std::optional<int> killAndReap(pid_t pid) {
  int status = 0;
  pid_t reaped = waitpid(pid, &status, WNOHANG);
  if (reaped == 0) {
    kill(pid, SIGKILL);
    reaped = static_cast<pid_t>(TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)));
  }
  return reaped == pid ? std::optional(status) : std::nullopt;
}

} // namespace

int CompilerProcess::start(const std::string &program, Priority priority) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return errno;
  socket_.reset(aboveStandardStreams(ends[0]));
  const Descriptor farEnd = aboveStandardStreams(ends[1]);
  errorOutput_.reset(aboveStandardStreams(memfd_create("lanewise-compiler-output", MFD_CLOEXEC)));
  const int error = socket_.get() && farEnd && errorOutput_.get()
                        ? spawn(pid_, program, priority, farEnd, errorOutput_.get())
                        : EMFILE;
  if (error != 0)
    disown();
  else if (const std::optional<CoreSet> cores = coresBeyondThisThread())
    sched_setaffinity(pid_, sizeof *cores, cores->data());
  return error;
}

bool CompilerProcess::awaitSocket(short events, Nanoseconds deadline) const {
  const Nanoseconds time = now();
  if (time >= deadline)
    return false;
  pollfd watched{socket_.get().number(), events, 0};
  poll(&watched, 1, static_cast<int>(std::min(deadline - time, kSecond) / kMillisecond) + 1);
  return true;
}

Nanoseconds CompilerProcess::timeUsed() const {
  const pid_t pid = pid_;
  clockid_t clock = 0;
  timespec time{};
  if (pid != 0 && clock_getcpuclockid(pid, &clock) == 0)
    clock_gettime(clock, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

bool CompilerProcess::send(std::span<const uint8_t> bytes, Nanoseconds deadline) const {
  while (!bytes.empty()) {
    const ssize_t count =
        ::send(socket_.get().number(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count >= 0)
      bytes = bytes.subspan(count);
    else if (errno != EAGAIN || !awaitSocket(POLLOUT, deadline))
      return false;
  }
  return true;
}

bool CompilerProcess::receive(std::span<uint8_t> bytes, Nanoseconds deadline) const {
  while (!bytes.empty()) {
    const ssize_t count = recv(socket_.get().number(), bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (count > 0)
      bytes = bytes.subspan(count);
    else if (count == 0 || errno != EAGAIN || !awaitSocket(POLLIN, deadline))
      return false;
  }
  return true;
}

std::optional<Bytes> CompilerProcess::exchange(const Bytes &request, Nanoseconds deadline) {
  auto prefix = std::bit_cast<LengthPrefix>(uint64_t{request.size()});
  if (!send(prefix, deadline) || !send(request, deadline) || !receive(prefix, deadline))
    return std::nullopt;
  const auto length = std::bit_cast<uint64_t>(prefix);
  if (length > kMaxReplyBytes)
    return std::nullopt;
  Bytes reply(length);
  if (!receive(reply, deadline))
    return std::nullopt;
  return reply;
}

std::string CompilerProcess::stop() {
  if (!isRunning())
    return "";
  std::string account;
  if (const auto status = killAndReap(pid_))
    account = WIFSIGNALED(*status) ? " on signal " + std::to_string(WTERMSIG(*status))
                                   : " with status " + std::to_string(WEXITSTATUS(*status));
  account += '\n';
  const Bytes output = readAll(errorOutput_.get()).value_or(Bytes());
  const auto tail = std::span(output).last(std::min(output.size(), kMaxErrorOutputBytes));
  account.append(tail.begin(), tail.end());
  disown();
  return account;
}

void CompilerProcess::disown() {
  pid_ = 0;
  socket_.reset();
  errorOutput_.reset();
}

} // namespace lanewise
