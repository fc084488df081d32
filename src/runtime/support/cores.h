// The cores that this process may use. A limit from taskset, MPI or a control group binds all its
// threads. A host that pins only some, or has OpenMP do so, has not given up the other cores.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include <sched.h>

namespace lanewise {

using CoreSet = std::array<cpu_set_t, 8>;

inline uint32_t countOf(const CoreSet &cores) { return CPU_COUNT_S(sizeof cores, cores.data()); }

CoreSet processCores();
/// The process's cores, unless a thread or child of the calling thread would inherit them anyway.
std::optional<CoreSet> coresBeyondThisThread();

} // namespace lanewise
