#include "cli/explain/report.h"

#include <fmt/format.h>

namespace lanewise::cli {
namespace {

std::string withDetail(const std::string &text, const std::string &detail) {
  return detail.empty() ? text : text + ": " + detail;
}

} // namespace

Note describe(const Remark &remark, uint64_t greatestAmount) {
  const bool varies = remark.amount != greatestAmount;
  const std::string amount = varies ? fmt::format("{} to {}", remark.amount, greatestAmount)
                                    : std::to_string(remark.amount);
  const std::string access = remark.isStore ? "store" : "load";
  const std::string scattered = remark.isStore ? "scatter" : "gather";
  switch (remark.kind) {
  case Remark::Kind::UniformAccess:
    return {"uniform_" + access, Cost::Low, fmt::format("uniform {}, once for all lanes", access)};
  case Remark::Kind::VectorAccess:
    return {"vector_" + access, Cost::Low, fmt::format("vector {}, unit stride", access)};
  case Remark::Kind::StridedAccess:
    return {"strided_" + access, Cost::Moderate,
            fmt::format("strided {}, {} bytes from lane to lane", access, amount),
            "With one array for each field, neighbouring work-items would use neighbouring "
            "elements and need no shuffles."};
  case Remark::Kind::GuardedAccess:
    return {"guarded_" + access, Cost::Low,
            fmt::format("vector {} wherever a test finds the lanes adjacent", access)};
  case Remark::Kind::Gather:
    return {scattered, Cost::High, fmt::format("{}: each lane has its own address", scattered),
            "This costs about one scalar access for each lane. If the data allows, lay it out so "
            "that the index grows by one with get_global_id(0)."};
  case Remark::Kind::TableLookup:
    return {"table_load", Cost::Low, "load from a table that is held in registers"};
  case Remark::Kind::NearbyAccess:
    return {"nearby_load", Cost::Moderate,
            "vector loads wherever a test finds the lanes close together, else a gather"};
  case Remark::Kind::RecordAccess:
    return {"record_" + access, Cost::High,
            fmt::format("one {} for each lane, of all neighbouring members at once", access),
            "If the data allows, lay it out so that the index grows by one with get_global_id(0)."};
  case Remark::Kind::DivergentBranch:
    return {"divergent_branch", Cost::Moderate,
            "divergent branch: lanes may take both sides, under a mask"};
  case Remark::Kind::DivergentLoop:
    return {"divergent_loop", Cost::High,
            "divergent loop: all lanes wait for the one that leaves last",
            "This costs little if neighbouring work-items make about as many trips. Sorting the "
            "work by length helps if they do not."};
  case Remark::Kind::LaneByLane:
    return {"lane_by_lane", Cost::High, withDetail("repeated for each lane", remark.detail),
            "Keep this out of inner loops. For an atomic, add up in a private or local variable "
            "first."};
  case Remark::Kind::KeptAcrossBarrier:
    return {"barrier", Cost::Moderate,
            fmt::format("barrier: {} {} of each work-item kept across it in memory", amount,
                        greatestAmount == 1 ? "value" : "values"),
            "A value that is first computed after the barrier need not be saved and loaded again."};
  case Remark::Kind::Vectorised:
    return {"vectorised", Cost::Low,
            withDetail(amount + " work-items at a time from here", varies ? "" : remark.detail)};
  case Remark::Kind::ScalarFallback:
    break;
  }
  return {"scalar", Cost::High, withDetail("one work-item at a time from here", remark.detail)};
}

} // namespace lanewise::cli
