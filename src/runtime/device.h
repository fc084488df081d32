#pragma once

#include "runtime/cpu/thread_pool.h"
#include "runtime/object.h"

namespace lanewise {

inline constexpr size_t kMemoryAlignment = 128;
inline constexpr size_t kMaxImage2DSide = 32768;
inline constexpr size_t kMaxImage3DSide = 2048;
inline constexpr size_t kMaxImageLayers = 2048;
inline constexpr size_t kMaxImageBufferPixels = 1 << 27;

class Platform : public Object<_cl_platform_id, ObjectKind::Platform, CL_INVALID_PLATFORM> {
public:
  static Platform &instance();
};

/// The CPU, or some of the threads of its parent.
class Device : public Object<_cl_device_id, ObjectKind::Device, CL_INVALID_DEVICE> {
public:
  Device(Device *parent, SeatRange seats, std::vector<cl_device_partition_property> partition)
      : parent_(parent), seats_(seats), partition_(std::move(partition)) {}

  static Device &root();

  Device *parent() const { return parent_.get(); }
  SeatRange seats() const { return seats_; }
  /// The properties that made this sub-device.
  const std::vector<cl_device_partition_property> &partition() const { return partition_; }

private:
  Ref<Device> parent_;
  SeatRange seats_;
  std::vector<cl_device_partition_property> partition_;
};

uint64_t maxAllocationBytes();
/// Whether the compiler was built with its SPIR-V reader.
bool readsSpirV();

} // namespace lanewise
