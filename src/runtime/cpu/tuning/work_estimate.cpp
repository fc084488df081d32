#include "runtime/cpu/tuning/work_estimate.h"

#include "runtime/support/arithmetic.h"

#include <algorithm>
#include <string_view>

namespace lanewise {
namespace {

constexpr uint64_t kPicosecondsPerNanosecond = 1000;

void mix(uint64_t &hash, const void *bytes, size_t count) {
  hash = hash * 31 + std::hash<std::string_view>()({static_cast<const char *>(bytes), count});
}

} // namespace

WorkSignature workSignatureOf(const VariantInfo &quick, const KernelManifest &kernel,
                              const LaunchFacts &launch) {
  if (quick.workSource == WorkSource::Memory)
    return std::nullopt;
  auto hash = reinterpret_cast<uint64_t>(&quick);
  if (quick.workSource == WorkSource::Launch)
    mix(hash, &launch.context, offsetof(LaunchContext, syncBuffer));
  for (const uint32_t index : quick.workArguments)
    mix(hash, launch.arguments + kernel.arguments[index].offset, kernel.arguments[index].size);
  return hash;
}

Estimate WorkHistory::estimate(uint64_t items, WorkSignature signature) const {
  const uint64_t perItem = picosecondsPerItem_.load(std::memory_order_relaxed);
  if (perItem == 0)
    return {};
  return {saturatingMultiply(perItem, items) / kPicosecondsPerNanosecond,
          signature == signature_.load(std::memory_order_relaxed)};
}

void WorkHistory::record(uint64_t items, WorkSignature signature, Nanoseconds busy) {
  // One interrupt should not send a tiny kernel to the workers: it takes two slow launches in a
  // row.
  if (const Estimate last = estimate(items, signature);
      last.isBrief() && *last.time < kSerialTime / 2)
    busy = std::min(busy, 3 * kSerialTime / 4);
  picosecondsPerItem_.store(busy * kPicosecondsPerNanosecond / items + 1,
                            std::memory_order_relaxed);
  signature_.store(signature.value_or(0), std::memory_order_relaxed);
}

} // namespace lanewise
