#include "runtime/cpu/code/kernel_call.h"

#include "runtime/support/architecture.h"
#include "runtime/support/arithmetic.h"

#include <new>

#include <pthread.h>
#include <sys/mman.h>

namespace lanewise {
namespace {

constexpr uint64_t kGuardBytes = 1 << 20;
constexpr uint64_t kScratchStep = 256 << 10;
/// For a thread that finds address space short.
constexpr uint64_t kLeastStackBytes = 8 * kMaxPrivateBytes;
/// Readable, around local and private memory.
constexpr uint64_t kMarginBytes = 4096;
constexpr uint64_t kSmallestPage = 4096;
/// Kernels may declare huge private arrays and use little of them.
constexpr uint64_t kMostTouchedBytes = 1 << 20;

/// Address space that takes memory only where it is touched.
class Mapping {
public:
  Mapping() = default;
  Mapping(const Mapping &) = delete;
  Mapping &operator=(const Mapping &) = delete;
  ~Mapping() { unmap(); }

  /// Below the usable bytes lies a guard, which an overflowing stack faults on.
  bool reserve(uint64_t bytes) {
    if (bytes <= bytes_)
      return true;
    unmap();
    void *start = mmap(nullptr, kGuardBytes + bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (start == MAP_FAILED)
      return false;
    mprotect(start, kGuardBytes, PROT_NONE);
    begin_ = static_cast<char *>(start) + kGuardBytes;
    bytes_ = bytes;
    return true;
  }

  /// Gives memory to this many bytes at the start.
  void touch(uint64_t bytes) {
    for (; touched_ < roundUp(bytes, kSmallestPage); touched_ += kSmallestPage)
      begin_[touched_] = 0;
  }

  bool isReserved() const { return bytes_ != 0; }
  char *begin() const { return begin_; }
  char *end() const { return begin_ + bytes_; }

private:
  void unmap() {
    if (bytes_ != 0)
      munmap(begin_ - kGuardBytes, kGuardBytes + bytes_);
    bytes_ = touched_ = 0;
  }

  char *begin_ = nullptr;
  uint64_t bytes_ = 0;
  uint64_t touched_ = 0;
};

struct Workspace {
  Mapping stack;
  Mapping scratch;
};

/// Not thread_local, which exit() would destroy before the host's destructors have had their turn.
Workspace *threadWorkspace() {
  static const pthread_key_t key = [] {
    pthread_key_t created = 0;
    pthread_key_create(&created, [](void *owned) { delete static_cast<Workspace *>(owned); });
    return created;
  }();
  auto *workspace = static_cast<Workspace *>(pthread_getspecific(key));
  if (!workspace) {
    workspace = new (std::nothrow) Workspace;
    pthread_setspecific(key, workspace);
  }
  return workspace;
}

const Workspace *workspaceFor(uint64_t scratchBytes) {
  Workspace *workspace = threadWorkspace();
  const bool isReserved =
      workspace &&
      (workspace->stack.isReserved() || workspace->stack.reserve(kKernelStackBytes) ||
       workspace->stack.reserve(kLeastStackBytes)) &&
      workspace->scratch.reserve(roundUp(scratchBytes + 2 * kMarginBytes, kScratchStep));
  return isReserved ? workspace : nullptr;
}

} // namespace

bool KernelCall::reserveMemory() const { return workspaceFor(scratchBytes) != nullptr; }

void KernelCall::run(uint64_t firstGroup, uint64_t endGroup) const {
  Workspace *workspace = threadWorkspace();
  // A masked access takes hundreds of cycles if its idle lanes lie in a page that has never been
  // touched, as those of `tile[id - n]` may, or all of a group that has nothing to do.
  workspace->scratch.touch(std::min(scratchBytes + 2 * kMarginBytes, kMostTouchedBytes));
  char *scratch = workspace->scratch.begin() + kMarginBytes;
  scratch[scratchBytes + kMarginBytes - 1] = 0;
  const uint64_t hostRegister = exchangeControlRegister(controlRegister);
  callOnStack(arguments, context, scratch, firstGroup, endGroup, entry,
              workspace->stack.end() - kMarginBytes);
  exchangeControlRegister(hostRegister);
}

Nanoseconds KernelCall::timeRun(uint64_t firstGroup, uint64_t endGroup) const {
  const Nanoseconds start = now();
  run(firstGroup, endGroup);
  return now() - start;
}

} // namespace lanewise
