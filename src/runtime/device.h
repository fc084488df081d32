#pragma once

#include "runtime/backend.h"

namespace lanewise {

inline constexpr size_t kMaxImage2DSide = 32768;
inline constexpr size_t kMaxImage3DSide = 2048;
inline constexpr size_t kMaxImageLayers = 2048;
inline constexpr size_t kMaxImageBufferPixels = 1 << 27;

class Platform : public Object<_cl_platform_id, ObjectKind::Platform, CL_INVALID_PLATFORM> {
public:
  static Platform &instance();
};

class Device : public Object<_cl_device_id, ObjectKind::Device, CL_INVALID_DEVICE> {
public:
  explicit Device(std::unique_ptr<Backend> backend, Device *parent = nullptr,
                  std::vector<cl_device_partition_property> partition = {})
      : parent_(parent), backend_(std::move(backend)), capabilities_(backend_->capabilities()),
        partition_(std::move(partition)) {}

  Backend &backend() const { return *backend_; }
  const Capabilities &capabilities() const { return capabilities_; }
  Device *parent() const { return parent_.get(); }
  const Device &root() const { return parent_ ? parent_->root() : *this; }
  /// The properties that made this sub-device.
  const std::vector<cl_device_partition_property> &partition() const { return partition_; }

private:
  Ref<Device> parent_;
  std::unique_ptr<Backend> backend_;
  Capabilities capabilities_;
  std::vector<cl_device_partition_property> partition_;
};

/// Whether the compiler was built with its SPIR-V reader.
bool readsSpirV();

} // namespace lanewise
