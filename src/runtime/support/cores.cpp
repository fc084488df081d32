#include "runtime/support/cores.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include <dirent.h>
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

namespace lanewise {
namespace {

void addCoresOf(pid_t thread, CoreSet &cores) {
  if (CoreSet own{}; sched_getaffinity(thread, sizeof own, own.data()) == 0)
    CPU_OR_S(sizeof cores, cores.data(), cores.data(), own.data());
}

/// Python loads its modules' libraries privately, and wheels rename their copies.
std::vector<std::string> openMpLibraries() {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info *library, size_t, void *found) {
        for (const char *name : {"/libgomp", "/libomp", "/libiomp"})
          if (std::strstr(library->dlpi_name, name))
            static_cast<std::vector<std::string> *>(found)->emplace_back(library->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

void addPlacesOf(void *library, CoreSet &cores) {
  const auto places = reinterpret_cast<int (*)()>(dlsym(library, "omp_get_num_places"));
  const auto size = reinterpret_cast<int (*)(int)>(dlsym(library, "omp_get_place_num_procs"));
  const auto list =
      reinterpret_cast<void (*)(int, int *)>(dlsym(library, "omp_get_place_proc_ids"));
  for (int place = 0; places && size && list && place < places(); ++place) {
    std::vector<int> members(size(place));
    list(place, members.data());
    for (const int core : members)
      CPU_SET_S(core, sizeof cores, cores.data());
  }
}

/// OpenMP may pin the only thread before main() begins. Its places hold what the process had then.
CoreSet openMpCores() {
  CoreSet cores{};
  if (std::ranges::none_of(
          std::array{"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"}, getenv))
    return cores;
  for (const std::string &path : openMpLibraries())
    if (void *library = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD)) {
      addPlacesOf(library, cores);
      dlclose(library);
    }
  return cores;
}

CoreSet threadCores() {
  CoreSet cores{};
  addCoresOf(0, cores);
  return cores;
}

CoreSet withOtherThreads(CoreSet own) {
  static const long online = sysconf(_SC_NPROCESSORS_ONLN);
  static const CoreSet ofOpenMp = openMpCores();
  if (countOf(own) >= online)
    return own;
  CPU_OR_S(sizeof own, own.data(), own.data(), ofOpenMp.data());
  const std::unique_ptr<DIR, int (*)(DIR *)> threads(opendir("/proc/self/task"), closedir);
  while (const dirent *thread = threads ? readdir(threads.get()) : nullptr)
    addCoresOf(std::atoi(thread->d_name), own);
  return own;
}

} // namespace

CoreSet processCores() { return withOtherThreads(threadCores()); }

std::optional<CoreSet> coresBeyondThisThread() {
  const CoreSet own = threadCores();
  const CoreSet all = withOtherThreads(own);
  return countOf(all) > countOf(own) ? std::optional(all) : std::nullopt;
}

} // namespace lanewise
