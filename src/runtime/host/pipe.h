// A pipe's storage: a ring of packets that any number of threads read and write without waiting.
#pragma once

#include "abi/runtime_calls.h"

#include <atomic>
#include <cstddef>

namespace lanewise {

inline constexpr uint32_t kMaxPacketBytes = 1 << 20;

/// Lies at the start of the storage. After it come a turn for each packet, then the packets.
class Pipe {
public:
  static uint64_t bytesFor(uint32_t packetBytes, uint32_t capacity);
  Pipe(uint32_t packetBytes, uint32_t capacity);

  uint32_t packetBytes() const { return packetBytes_; }
  uint32_t capacity() const { return capacity_; }

  // As PipeCalls says.
  uint64_t reserve(uint32_t packets, bool isForWriting);
  void *packet(uint64_t reservation, uint32_t index, uint32_t bytes);
  void commit(uint64_t reservation);
  uint32_t count() const;

private:
  /// Twice the times that the slot has been read, plus one while it holds a packet.
  std::atomic_ref<uint32_t> turnOf(uint64_t position) {
    return std::atomic_ref(reinterpret_cast<uint32_t *>(this + 1)[position % capacity_]);
  }

  uint32_t packetBytes_;
  uint32_t capacity_;
  /// How many packets have ever been reserved.
  alignas(64) std::atomic<uint64_t> written_ = 0;
  alignas(64) std::atomic<uint64_t> read_ = 0;
};

} // namespace lanewise
