#include "cli/run/fences.h"

#include "cli/command.h"

#include <fmt/format.h>

#include <atomic>
#include <csignal>
#include <sys/mman.h>
#include <unistd.h>

namespace lanewise::cli {
namespace {

constexpr size_t kFenceBytes = 64 << 20;

struct Fenced {
  uintptr_t start;
  size_t bytes;
  /// Made beforehand, since a signal handler cannot allocate.
  std::string message;
};

std::vector<Fenced> fencedBuffers;

void say(std::string_view text) { std::ignore = write(STDERR_FILENO, text.data(), text.size()); }

void onFault(int, siginfo_t *fault, void *) {
  static std::atomic_flag isReporting;
  while (isReporting.test_and_set())
    pause(); // Another thread is about to end the process.
  const auto found = std::ranges::find_if(fencedBuffers, [&](const Fenced &buffer) {
    return reinterpret_cast<uintptr_t>(fault->si_addr) - buffer.start < buffer.bytes;
  });
  say("lanewise: the kernel reached outside ");
  say(found == fencedBuffers.end() ? std::string_view("its memory") : found->message);
  say("; run it again with --check to find where\n");
  _exit(1);
}

} // namespace

void *allocateFenced(const std::string &argumentName, size_t bytes) {
  const size_t page = getpagesize();
  const size_t usable = (bytes + page - 1) / page * page;
  const size_t whole = usable + 2 * kFenceBytes;
  auto *start =
      static_cast<char *>(mmap(nullptr, whole, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (start == MAP_FAILED || mprotect(start + kFenceBytes, usable, PROT_READ | PROT_WRITE) != 0)
    throw Error(fmt::format("there is not enough memory for argument '{}'", argumentName));
  fencedBuffers.push_back({reinterpret_cast<uintptr_t>(start), whole,
                           fmt::format("argument '{}', which has {} bytes", argumentName, bytes)});
  return start + kFenceBytes + usable - bytes;
}

void reportFaults() {
  struct sigaction action{};
  action.sa_sigaction = onFault;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &action, nullptr);
  sigaction(SIGBUS, &action, nullptr);
}

} // namespace lanewise::cli
