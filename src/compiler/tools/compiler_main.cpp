// lanewise-compiler: answers the requests of abi/messages.h on descriptor 0. One thread compiles,
// on a large stack, while the first watches the limits and the host. After a fault that leaves the
// process unfit to go on, it sends a failure and exits; the driver then starts another.
#include "abi/digest.h"
#include "compiler/service/serve.h"
#include "compiler/support/limits.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/FormatVariadic.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <link.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

using namespace lanewise;

namespace {

constexpr int kSocket = 0;

/// Whoever clears this sends the one reply to the request in progress.
std::atomic<bool> isReplyOwed;
std::atomic<std::clock_t> requestStart;
/// Encoded in advance, because a signal handler or a failed allocation cannot do it.
Bytes stackOverflowReply;
Bytes crashReply;
Bytes outOfMemoryReply;
/// An address near the start of the compiling thread's stack.
uintptr_t stackStart = 0;
uint64_t stackBytes = kCompilerStackBytes;

bool transferAll(auto transfer, auto *data, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = transfer(kSocket, data + done, size - done, MSG_NOSIGNAL);
    if (count == 0 || (count < 0 && errno != EINTR))
      return false;
    done += std::max<ssize_t>(count, 0);
  }
  return true;
}

std::optional<Bytes> receiveMessage() {
  uint64_t length = 0;
  if (!transferAll(recv, reinterpret_cast<uint8_t *>(&length), sizeof length) ||
      length > kMaxCompilerMemoryBytes)
    return std::nullopt;
  Bytes message(length);
  return transferAll(recv, message.data(), length) ? std::optional(std::move(message))
                                                   : std::nullopt;
}

bool sendReply(const Bytes &message) {
  const uint64_t length = message.size();
  return isReplyOwed.exchange(false) &&
         transferAll(send, reinterpret_cast<const uint8_t *>(&length), sizeof length) &&
         transferAll(send, message.data(), length);
}

Bytes failureReply(const std::string &problem) {
  return encode(Reply{.log = "error: " + problem + "\n", .isCompilerFault = true});
}

[[noreturn]] void replyAndExit(const Bytes &reply) {
  sendReply(reply);
  _exit(EXIT_FAILURE);
}

void onFault(int signal, siginfo_t *info, void *) {
  constexpr uint64_t kSlack = 1 << 20;
  const uint64_t depth = stackStart - reinterpret_cast<uintptr_t>(info->si_addr);
  const bool isOverflow =
      signal == SIGSEGV && depth > stackBytes - kSlack && depth < stackBytes + kSlack;
  replyAndExit(isOverflow ? stackOverflowReply : crashReply);
}

void reportFaultsOfThisThread() {
  stackStart = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  stackOverflowReply = failureReply(llvm::formatv("the program is nested too deeply: compiling it "
                                                  "takes more than the limit of {0} MiB of stack",
                                                  stackBytes >> 20));
  crashReply = failureReply("internal fault: the compiler crashed");
  outOfMemoryReply = failureReply("the compiler ran out of memory");

  static std::array<char, 1 << 16> handlerStack;
  const stack_t stack{.ss_sp = handlerStack.data(), .ss_size = handlerStack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_sigaction = onFault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP})
    sigaction(signal, &action, nullptr);

  llvm::install_fatal_error_handler([](void *, const char *reason, bool) {
    replyAndExit(failureReply(std::string("internal fault: ") + reason));
  });
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { replyAndExit(outOfMemoryReply); });
  llvm::install_out_of_memory_new_handler();
}

std::vector<LibraryStamp> stampLlvmLibraries() {
  std::vector<LibraryStamp> libraries;
  for (const link_map *library = _r_debug.r_map; library; library = library->l_next)
    if (const std::string path = library->l_name;
        path.find("/libLLVM") != std::string::npos || path.find("/libclang") != std::string::npos)
      libraries.push_back({path, fileStamp(path)});
  return libraries;
}

void *serveRequests(void *) {
  reportFaultsOfThisThread();
  // Now, since an upgrade may replace the files while this process runs the old code.
  const std::vector<LibraryStamp> libraries = stampLlvmLibraries();
  while (const std::optional<Bytes> message = receiveMessage()) {
    requestStart = std::clock();
    isReplyOwed = true;
    const std::optional<Request> request = decodeRequest(*message);
    Reply reply = request ? serve(*request)
                          : Reply{.log = "error: the compiler cannot read this request; the "
                                         "driver may be of another release\n"};
    reply.libraries = libraries;
    reply.variant.compileNanoseconds =
        (std::clock() - requestStart) * (std::nano::den / CLOCKS_PER_SEC);
    sendReply(encode(reply));
  }
  _exit(EXIT_SUCCESS);
}

/// getrusage() will not do: its peak starts from that of the host, which may be far larger.
uint64_t residentBytes() {
  uint64_t mappedPages = 0;
  uint64_t residentPages = 0;
  std::ifstream("/proc/self/statm") >> mappedPages >> residentPages;
  return residentPages * getpagesize();
}

void enforceLimits() {
  if (residentBytes() > kMaxCompilerMemoryBytes)
    replyAndExit(
        failureReply(llvm::formatv("compiling takes more than the limit of {0} GiB of memory",
                                   kMaxCompilerMemoryBytes >> 30)));
  if (std::chrono::seconds((std::clock() - requestStart) / CLOCKS_PER_SEC) > kMaxCompileTime)
    replyAndExit(failureReply(llvm::formatv("compiling takes more than the limit of {0} minutes",
                                            kMaxCompileTime.count())));
}

/// Returns when the host has gone, which may be in the middle of a build.
void watch() {
  constexpr int kIntervalMilliseconds = 250;
  pollfd host{.fd = kSocket};
  while (poll(&host, 1, kIntervalMilliseconds) <= 0)
    if (isReplyOwed)
      enforceLimits();
}

/// LLVM allocates and frees much for each request; this keeps that from reaching the kernel.
void tuneAllocator() {
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_TOP_PAD, 16 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

/// The other end of a host's pipe would otherwise wait for as long as we run.
void closeInheritedDescriptors() {
  std::vector<int> inherited;
  std::error_code ignored;
  for (const auto &entry : std::filesystem::directory_iterator("/proc/self/fd", ignored))
    inherited.push_back(std::stoi(entry.path().filename()));
  for (const int descriptor : inherited)
    if (descriptor > STDERR_FILENO)
      close(descriptor);
}

} // namespace

int main(int count, char **arguments) {
  if (isatty(kSocket) != 0) {
    std::fputs("lanewise-compiler is started by the driver; see `lanewise compile --help`\n",
               stderr);
    return EXIT_FAILURE;
  }
  // Unlike a nice value, this lets the system treat the core as free when the host wakes a thread.
  if (const sched_param none{}; count > 1 && std::string_view(arguments[1]) == kIdleCompilerOption)
    sched_setscheduler(0, SCHED_IDLE, &none);
  closeInheritedDescriptors();
  tuneAllocator();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  // Under `ulimit -v`, LLVM itself needs most of the address space.
  if (rlimit space{}; getrlimit(RLIMIT_AS, &space) == 0)
    stackBytes = std::min<uint64_t>(stackBytes, space.rlim_cur / 16);
  pthread_attr_setstacksize(&attributes, stackBytes);
  pthread_t compiler{};
  if (const int error = pthread_create(&compiler, &attributes, serveRequests, nullptr)) {
    std::fprintf(stderr, "cannot start the compiling thread: %s\n", std::strerror(error));
    return EXIT_FAILURE;
  }
  watch();
  _exit(EXIT_SUCCESS);
}
