#include "runtime/host/topology.h"

#include "runtime/host/settings.h"
#include "runtime/support/arithmetic.h"
#include "runtime/support/files.h"

#include <algorithm>
#include <climits>
#include <cstdlib>

#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace lanewise {
namespace {

constexpr uint32_t kMostCores = CHAR_BIT * sizeof(CoreSet);
/// Virtual machines often claim that each CPU has a last-level cache of its own.
constexpr uint32_t kFewestSharers = 3;
/// Cores that differ only in their best clock count as equal.
constexpr double kEqualCapacity = 0.85;
constexpr uint64_t kPlacedBytes = 2 << 20;

/// Of a file such as "0-3,8".
std::vector<uint32_t> readList(const std::string &path) {
  const std::string text = readText(path);
  std::vector<uint32_t> numbers;
  for (const char *rest = text.c_str(); std::isdigit(*rest) != 0;) {
    char *end = nullptr;
    const uint64_t first = std::strtoul(rest, &end, 10);
    const uint64_t last = *end == '-' ? std::strtoul(end + 1, &end, 10) : first;
    for (uint64_t number = first; number <= last && number < kMostCores; ++number)
      numbers.push_back(number);
    rest = *end == ',' ? end + 1 : end;
  }
  return numbers;
}

/// Those of `among` that the file lists.
CoreSet readCores(const std::string &path, const CoreSet &among) {
  CoreSet cores{};
  for (const uint32_t core : readList(path))
    if (CPU_ISSET_S(core, sizeof among, among.data()))
      CPU_SET_S(core, sizeof cores, cores.data());
  return cores;
}

/// The file `name` of the first of `cores`, or of the last.
std::string cpuFile(const std::string &sysfs, const CoreSet &cores, bool ofLast, const char *name) {
  uint32_t core = ofLast ? kMostCores - 1 : 0;
  while (!CPU_ISSET_S(core, sizeof cores, cores.data()))
    core += ofLast ? -1 : 1;
  return sysfs + "/devices/system/cpu/cpu" + std::to_string(core) + "/" + name;
}

/// Intel lists its small cores. Elsewhere each has a capacity, and one kind is numbered first.
bool areUnequal(const std::string &sysfs, const CoreSet &cores) {
  if (const uint32_t small = countOf(readCores(sysfs + "/devices/cpu_atom/cpus", cores)))
    return small < countOf(cores);
  const auto capacity = [&](bool ofLast) {
    return std::atoi(readText(cpuFile(sysfs, cores, ofLast, "cpu_capacity")).c_str());
  };
  const auto [low, high] = std::minmax({capacity(false), capacity(true)});
  return low < kEqualCapacity * high;
}

} // namespace

Topology::Topology(const std::string &sysfs, const CoreSet &allowed, uint32_t seats) {
  if (countOf(allowed) < 2)
    return;
  hasUnequalCores_ = areUnequal(sysfs, allowed);
  if (seats != countOf(allowed))
    return;
  const std::string nodes = sysfs + "/devices/system/node/";
  for (const uint32_t node : readList(nodes + "online"))
    addNode(sysfs, node, readCores(nodes + "node" + std::to_string(node) + "/cpulist", allowed));
  if (places_.empty())
    addNode(sysfs, 0, allowed);
  if (places_.size() == 1 || places_.back().seats.end() != seats) {
    places_.clear();
    return;
  }
  const std::string siblings = cpuFile(sysfs, allowed, false, "topology/thread_siblings_list");
  threadsPerCore_ = std::max(countOf(readCores(siblings, allowed)), 1U);
}

void Topology::addNode(const std::string &sysfs, uint32_t node, CoreSet cores) {
  const SeatRange nodeSeats{places_.empty() ? 0 : places_.back().seats.end(), countOf(cores)};
  for (uint32_t seat = nodeSeats.first; seat < nodeSeats.end(); seat = places_.back().seats.end()) {
    const std::string file = cpuFile(sysfs, cores, false, "cache/index3/shared_cpu_list");
    CoreSet sharers = readCores(file, cores);
    if (countOf(sharers) == 0 || readList(file).size() < kFewestSharers)
      sharers = cores;
    places_.push_back({node, sharers, {seat, countOf(sharers)}, nodeSeats});
    CPU_XOR_S(sizeof cores, cores.data(), cores.data(), sharers.data());
  }
}

const Topology::Place &Topology::placeOf(uint32_t seat) const {
  return *std::ranges::partition_point(
      places_, [seat](const Place &place) { return place.seats.end() <= seat; });
}

const CoreSet *Topology::coresOf(uint32_t seat) const {
  return places_.empty() ? nullptr : &placeOf(seat).cores;
}

Team Topology::teamOf(SeatRange seats, uint64_t wanted) const {
  const uint32_t size = std::clamp<uint64_t>(wanted, 1, seats.count);
  return {{seats.first, std::min(seats.count, size * threadsPerCore_)}, size};
}

uint32_t Topology::middleOf(const Team &team, uint32_t begin, uint32_t end) const {
  const uint32_t middle = (begin + end) / 2;
  if (places_.empty())
    return middle;
  for (const AffinityDomain kind : {AffinityDomain::Node, AffinityDomain::LastCache}) {
    const SeatRange around = placeOf(team.seatOf(middle)).seatsOf(kind);
    if (around.first > team.seatOf(begin))
      return team.memberFrom(around.first);
    if (around.end() <= team.seatOf(end - 1))
      return team.memberFrom(around.end());
  }
  return middle;
}

std::vector<SeatRange> Topology::partition(SeatRange seats, AffinityDomain kind) const {
  if (places_.empty())
    return {seats};
  std::vector<SeatRange> parts;
  for (uint32_t seat = seats.first; seat < seats.end(); seat = parts.back().end())
    parts.push_back({seat, std::min(placeOf(seat).seatsOf(kind).end(), seats.end()) - seat});
  return parts;
}

void Topology::placePages(SeatRange seats, std::span<std::byte> memory) const {
  if (places_.empty() || places_.front().node == places_.back().node)
    return;
  // Whoever has set a policy, with numactl say, knows better.
  if (int policy = MPOL_DEFAULT;
      syscall(SYS_get_mempolicy, &policy, nullptr, 0, nullptr, 0) != 0 || policy != MPOL_DEFAULT)
    return;
  const auto addressOf = [&](uint32_t seat) {
    return reinterpret_cast<uintptr_t>(memory.data()) +
           memory.size() / seats.count * (seat - seats.first);
  };
  for (const SeatRange part : partition(seats, AffinityDomain::Node)) {
    const uint64_t start = roundUp(addressOf(part.first), kPlacedBytes);
    const uint64_t end = addressOf(part.end()) / kPlacedBytes * kPlacedBytes;
    CoreSet nodes{};
    CPU_SET_S(placeOf(part.first).node, sizeof nodes, nodes.data());
    if (start < end)
      syscall(SYS_mbind, start, end - start, MPOL_PREFERRED, nodes.data(), kMostCores, 0);
  }
}

const Topology &topology() {
  static const Topology &machine =
      *new Topology(settings().sysfs, processCores(), settings().threads);
  return machine;
}

} // namespace lanewise
