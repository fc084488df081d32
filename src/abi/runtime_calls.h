// Functions of the runtime that compiled CPU code calls, on the kernel's stack and from any thread.
#pragma once

#include <cstdint>

namespace lanewise {

struct PrintOperand {
  uint8_t bytes;
  bool isPointer;
};

/// The value of a reserve_id_t that was refused.
inline constexpr uint64_t kNoReservation = UINT64_MAX;

/// Each takes the pipe's address first. None of them waits.
struct PipeCalls {
  uint64_t (*reserve)(void *pipe, uint32_t packets, uint32_t isForWriting);
  /// Null if the reservation has no such packet, or if the pipe's packets have fewer bytes.
  void *(*packet)(void *pipe, uint64_t reservation, uint32_t index, uint32_t bytes);
  void (*commit)(void *pipe, uint64_t reservation);
  uint32_t (*count)(void *pipe);
  uint32_t (*capacity)(void *pipe);
};

/// OpenCL C's ndrange_t. A local size of zero was not given.
struct BlockRange {
  uint32_t dimensions;
  uint64_t offset[3];
  uint64_t global[3];
  uint64_t local[3];
};

/// Stands for no block, when a marker is enqueued.
inline constexpr uint32_t kMarkerBlock = UINT32_MAX;

enum class BlockQuery : uint32_t { GroupItems, SubGroupItems, SubGroupItemsInRange, SubGroupCount };

struct RuntimeCalls;

/// As OpenCL C's functions of like names. An event or a queue is a 64-bit handle.
struct EnqueueCalls {
  using Self = const RuntimeCalls *;

  uint64_t (*defaultQueue)(Self);
  /// `literal` starts with its size and alignment, of 4 bytes each.
  int32_t (*enqueue)(Self, uint64_t queue, uint32_t waitCount, const uint64_t *waitList,
                     uint64_t *event, uint32_t block, const BlockRange *range, const void *literal,
                     uint32_t localCount, const uint64_t *localBytes);
  uint32_t (*query)(Self, uint32_t block, BlockQuery query, const BlockRange *range);
  uint64_t (*createEvent)(Self);
  uint32_t (*isValidEvent)(Self, uint64_t event);
  void (*retainEvent)(Self, uint64_t event);
  void (*releaseEvent)(Self, uint64_t event);
  void (*setEventStatus)(Self, uint64_t event, int32_t status);
  void (*captureTimes)(Self, uint64_t event, uint32_t name, void *times);
};

struct RuntimeCalls {
  /// One work-item's printf. `operands` ends with an entry of no bytes. A pointer follows as
  /// itself, and any other operand as 8-byte words.
  int32_t (*print)(const char *format, const PrintOperand *operands, ...);
  /// Called again and again by a loop that seems to wait for another group.
  void (*stall)();
  uint64_t (*nanoseconds)();
  PipeCalls pipes;
  /// Only for a kernel that KernelManifest::usesDeviceQueue.
  EnqueueCalls blocks;
};

} // namespace lanewise
