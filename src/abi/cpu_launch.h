// How the runtime calls compiled CPU code.
//
// In the argument block, values and structs lie in place, a buffer or pipe is its address, an image
// is the address of its ImageDescriptor, a sampler is its CLK_ bits in 8 bytes, and a local pointer
// is an 8-byte offset into the thread's scratch memory, at or past VariantInfo::scratchBytes.
#pragma once

#include <cstdint>

namespace lanewise {

inline constexpr uint32_t kMaxGroupItems = 4096;
inline constexpr uint64_t kMaxLocalBytes = 1 << 20;
/// For one work-item.
inline constexpr uint64_t kMaxPrivateBytes = 1 << 20;
/// Of the argument block, the scratch memory and each local argument.
inline constexpr uint64_t kLaunchAlignment = 128;
/// Kernels run on stacks of this size.
inline constexpr uint64_t kKernelStackBytes = 64 << 20;

/// What get_sync_buffer() points to, zeroed for each launch.
inline constexpr uint64_t kSyncBufferBytes = 256;

/// On a GPU, followed by `capacity` bytes of records: a 4-byte format id, then the operands, each
/// padded to 4 bytes. A work-item adds its record's size to `used` atomically. If the record does
/// not fit, it writes the id kPrintfEnd where that fits, and its printf returns -1.
struct PrintfBufferHeader {
  uint32_t used;
  uint32_t capacity;
};
inline constexpr uint32_t kPrintfEnd = 0xffffffff;

struct RuntimeCalls;
struct CheckState;

/// What all work-items of a launch share. Unused dimensions have size 1 and offset 0.
struct LaunchContext {
  uint64_t globalOffset[3];
  uint64_t globalSize[3];
  /// As enqueued. The last group of a dimension is smaller if this does not divide the global size.
  uint64_t localSize[3];
  uint64_t groupCount[3];
  uint64_t stageInOrigin[3];
  uint64_t stageInSize[3];
  uint64_t workDimensions;
  void *syncBuffer;
  const RuntimeCalls *runtimeCalls;
  void *programVariables;
  CheckState *checkState;
};

/// Runs groups [firstGroup, endGroup), numbered with dimension 0 fastest. `scratch` belongs to the
/// calling thread and need not be zeroed.
using KernelEntry = void (*)(const void *arguments, const LaunchContext *context, void *scratch,
                             uint64_t firstGroup, uint64_t endGroup);

/// The one symbol that a variant's shared object exports.
inline constexpr const char *kEntrySymbol = "lanewise_entry";

} // namespace lanewise
