#include "runtime/cpu/code/loaded_code.h"

#include "runtime/host/machine.h"
#include "runtime/support/arithmetic.h"
#include "runtime/support/files.h"
#include "runtime/support/locks.h"

#include <atomic>
#include <cerrno>
#include <cstring>
#include <utility>

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

namespace lanewise {
namespace {

constexpr int kLoadFlags = RTLD_NOW | RTLD_LOCAL;
constexpr uint32_t kMostLibraries = 512;

constinit std::atomic<uint32_t> libraryCount = 0;

void replaceWithCopy(char *start, size_t bytes, int protection) {
  void *copy = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (copy == MAP_FAILED)
    return;
  std::memcpy(copy, start, bytes);
  __builtin___clear_cache(static_cast<char *>(copy), static_cast<char *>(copy) + bytes);
  if (mprotect(copy, bytes, protection) != 0 ||
      mremap(copy, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, start) == MAP_FAILED)
    munmap(copy, bytes);
}

struct Segments {
  uint64_t base;
  std::span<const Elf64_Phdr> headers;
};

Segments segmentsOf(void *library) {
  link_map *module = nullptr;
  const Elf64_Phdr *headers = nullptr;
  dlinfo(library, RTLD_DI_LINKMAP, static_cast<void *>(&module));
  const int count = dlinfo(library, RTLD_DI_PHDR, static_cast<void *>(&headers));
  return {module->l_addr, std::span(headers, std::max(count, 0))};
}

char *pointerTo(uint64_t address) {
  return reinterpret_cast<char *>(address); // NOLINT(performance-no-int-to-ptr)
}

/// dlopen returns an earlier object for an inode number that it has seen, and the numbers of
/// replaced or pruned cache files recur. The code itself cannot be compared, as it may already hold
/// a debugger's breakpoints.
bool hasBuildIdOf(void *library, const Bytes &code) {
  const auto [base, headers] = segmentsOf(library);
  bool hasNote = false;
  for (const Elf64_Phdr &segment : headers) {
    if (segment.p_type != PT_NOTE)
      continue;
    if (segment.p_offset + segment.p_filesz > code.size() ||
        std::memcmp(pointerTo(base + segment.p_vaddr), code.data() + segment.p_offset,
                    segment.p_filesz) != 0)
      return false;
    hasNote = true;
  }
  return hasNote;
}

/// A cache file may be cut short, or pruned by another node of a cluster, while its code is in use.
/// Pages still backed by it would then raise SIGBUS in the host.
void detachFromFile(void *library) {
  const auto [base, headers] = segmentsOf(library);
  for (const Elf64_Phdr &segment : headers) {
    if (segment.p_type != PT_LOAD)
      continue;
    const uint64_t address = base + segment.p_vaddr;
    const uint64_t start = address - address % pageBytes();
    replaceWithCopy(pointerTo(start), roundUp(address + segment.p_memsz, pageBytes()) - start,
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
  if (libraryCount >= kMostLibraries && (entry_ = image_.emplace(code).entry()))
    return;
  image_.reset();
  if (!path.empty())
    load(path, code);
  if (library_)
    detachFromFile(library_);
  else
    loadFromMemory(code);
  if (library_) {
    ++libraryCount;
    entry_ = reinterpret_cast<KernelEntry>(dlsym(library_, kEntrySymbol));
  }
  if (const char *error = dlerror(); error && !entry_)
    problem_ = error;
}

LoadedCode::~LoadedCode() {
  if (!library_)
    return;
  const ForkDelay delay;
  dlclose(library_);
  --libraryCount;
}

void LoadedCode::load(const std::string &path, const Bytes &code) {
  library_ = dlopen(path.c_str(), kLoadFlags);
  if (!library_ || hasBuildIdOf(library_, code))
    return;
  dlclose(std::exchange(library_, nullptr));
  problem_ = "the system's loader returned another object";
}

void LoadedCode::loadFromMemory(const Bytes &code) {
  const Descriptor file(memfd_create("lanewise-kernel", MFD_CLOEXEC));
  if (file && writeAll(file, code))
    load(uniquePathOf(file), code);
  else
    problem_ = std::strerror(errno);
}

} // namespace lanewise
