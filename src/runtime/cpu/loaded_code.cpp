#include "runtime/cpu/loaded_code.h"

#include "runtime/support/arithmetic.h"
#include "runtime/support/files.h"
#include "runtime/support/locks.h"

#include <atomic>
#include <cerrno>
#include <cstring>

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>

namespace lanewise {
namespace {

constexpr uint64_t kPageBytes = 4096;
constexpr int kLoadFlags = RTLD_NOW | RTLD_LOCAL;

void replaceWithCopy(char *start, size_t bytes, int protection) {
  void *copy = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (copy == MAP_FAILED)
    return;
  std::memcpy(copy, start, bytes);
  if (mprotect(copy, bytes, protection) != 0 ||
      mremap(copy, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, start) == MAP_FAILED)
    munmap(copy, bytes);
}

/// A cache file may be cut short, or pruned by another node of a cluster, while its code is in use.
/// Pages still backed by it would then raise SIGBUS in the host.
void detachFromFile(void *library) {
  link_map *module = nullptr;
  const Elf64_Phdr *headers = nullptr;
  dlinfo(library, RTLD_DI_LINKMAP, static_cast<void *>(&module));
  const int count = dlinfo(library, RTLD_DI_PHDR, static_cast<void *>(&headers));
  for (const Elf64_Phdr &segment : std::span(headers, std::max(count, 0))) {
    if (segment.p_type != PT_LOAD)
      continue;
    const uint64_t address = module->l_addr + segment.p_vaddr;
    const uint64_t start = address - address % kPageBytes;
    replaceWithCopy(reinterpret_cast<char *>(start), // NOLINT(performance-no-int-to-ptr)
                    roundUp(address + segment.p_memsz, kPageBytes) - start,
                    PROT_READ | ((segment.p_flags & PF_W) != 0 ? PROT_WRITE : 0) |
                        ((segment.p_flags & PF_X) != 0 ? PROT_EXEC : 0));
  }
}

/// dlopen returns an earlier object for a path that it has seen, and descriptor numbers recur. So
/// the path spells a serial number in steps that lead nowhere.
std::string uniquePathOf(const Descriptor &file) {
  static std::atomic<uint64_t> serial = 0;
  std::string path = "/proc/self/fd/";
  for (uint64_t bits = ++serial; bits != 0; bits /= 2)
    path += bits % 2 != 0 ? "./" : "/";
  return path + std::to_string(file.number());
}

} // namespace

LoadedCode::LoadedCode(const Bytes &code, const std::string &path) {
  const ForkDelay delay;
  if (!path.empty())
    loadFromFile(path);
  if (!library_)
    loadFromMemory(code);
  if (library_)
    entry_ = reinterpret_cast<KernelEntry>(dlsym(library_, kEntrySymbol));
  if (const char *error = dlerror(); error && !entry_)
    problem_ = error;
}

LoadedCode::~LoadedCode() {
  const ForkDelay delay;
  if (library_)
    dlclose(library_);
  if (inodePin_)
    munmap(inodePin_, kPageBytes);
}

void LoadedCode::loadFromFile(const std::string &path) {
  // dlopen also knows objects by inode number. While this mapping lasts, no new file can get it.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  void *pin = mmap(nullptr, kPageBytes, PROT_NONE, MAP_PRIVATE, file.number(), 0);
  if (pin == MAP_FAILED)
    return;
  inodePin_ = pin;
  library_ = dlopen(path.c_str(), kLoadFlags);
  if (!library_)
    return;
  // If another process replaced the entry meanwhile, the pin holds the wrong file.
  struct stat pinned{};
  struct stat current{};
  if (fstat(file.number(), &pinned) == 0 && stat(path.c_str(), &current) == 0 &&
      pinned.st_ino == current.st_ino)
    detachFromFile(library_);
  else
    dlclose(std::exchange(library_, nullptr));
}

void LoadedCode::loadFromMemory(const Bytes &code) {
  const Descriptor file(memfd_create("lanewise-kernel", MFD_CLOEXEC));
  if (file && writeAll(file, code))
    library_ = dlopen(uniquePathOf(file).c_str(), kLoadFlags);
  else
    problem_ = std::strerror(errno);
}

} // namespace lanewise
