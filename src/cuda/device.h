#pragma once

#include "cuda/driver.h"

#include <string>
#include <vector>

namespace lanewise::cuda {

/// The first GPU. While this lives, the creating thread may use buffers and programs.
class Device {
public:
  /// Throws Unavailable.
  Device();
  Device(const Device &) = delete;
  Device &operator=(const Device &) = delete;
  ~Device();

  std::string name() const;

private:
  int device_ = 0;
};

class Buffer {
public:
  explicit Buffer(size_t bytes);
  template <typename T>
  explicit Buffer(const std::vector<T> &values) : Buffer(values.size() * sizeof(T)) {
    driver().upload(address_, values.data(), bytes_);
  }
  Buffer(const Buffer &) = delete;
  Buffer &operator=(const Buffer &) = delete;
  ~Buffer();

  DeviceAddress address() const { return address_; }

  /// Waits for earlier launches.
  template <typename T> std::vector<T> read() const {
    std::vector<T> values(bytes_ / sizeof(T));
    driver().download(values.data(), address_, values.size() * sizeof(T));
    return values;
  }

private:
  size_t bytes_;
  DeviceAddress address_ = 0;
};

} // namespace lanewise::cuda
