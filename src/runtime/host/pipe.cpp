#include "runtime/host/pipe.h"

#include "runtime/support/arithmetic.h"

#include <algorithm>

namespace lanewise {
namespace {

/// Of the largest type.
constexpr uint64_t kPacketAlignment = 128;

uint64_t firstPacketOffset(uint32_t capacity) {
  return roundUp(sizeof(Pipe) + sizeof(uint32_t) * capacity, kPacketAlignment);
}

// A reservation is a count of packets above the slot of the first.
uint64_t countOf(uint64_t reservation) {
  return reservation == kNoReservation ? 0 : reservation >> 32;
}
uint64_t firstOf(uint64_t reservation) { return reservation & UINT32_MAX; }

} // namespace

uint64_t Pipe::bytesFor(uint32_t packetBytes, uint32_t capacity) {
  return saturatingAdd(firstPacketOffset(capacity), uint64_t{packetBytes} * capacity);
}

Pipe::Pipe(uint32_t packetBytes, uint32_t capacity)
    : packetBytes_(packetBytes), capacity_(capacity) {
  std::fill_n(reinterpret_cast<uint32_t *>(this + 1), capacity, 0);
}

uint64_t Pipe::reserve(uint32_t packets, bool isForWriting) {
  std::atomic<uint64_t> &next = isForWriting ? written_ : read_;
  const auto areReady = [&](uint64_t first) {
    for (uint64_t position = first; position < first + packets; ++position)
      if (turnOf(position).load(std::memory_order_acquire) !=
          static_cast<uint32_t>(position / capacity_ * 2 + (isForWriting ? 0 : 1)))
        return false;
    return true;
  };
  for (uint64_t first = next; packets <= capacity_;) {
    if (areReady(first)) {
      if (next.compare_exchange_strong(first, first + packets))
        return uint64_t{packets} << 32 | first % capacity_;
    } else if (const uint64_t latest = next; latest != first) {
      first = latest;
    } else {
      break;
    }
  }
  return kNoReservation;
}

void *Pipe::packet(uint64_t reservation, uint32_t index, uint32_t bytes) {
  if (index >= countOf(reservation) || bytes > packetBytes_)
    return nullptr;
  return reinterpret_cast<std::byte *>(this) + firstPacketOffset(capacity_) +
         (firstOf(reservation) + index) % capacity_ * packetBytes_;
}

void Pipe::commit(uint64_t reservation) {
  for (uint64_t index = 0; index < std::min<uint64_t>(countOf(reservation), capacity_); ++index)
    turnOf(firstOf(reservation) + index).fetch_add(1, std::memory_order_release);
}

uint32_t Pipe::count() const {
  const uint64_t read = read_;
  return std::min<uint64_t>(written_ - read, capacity_);
}

} // namespace lanewise
