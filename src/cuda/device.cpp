#include "cuda/device.h"

#include <array>

namespace lanewise::cuda {

Device::Device() {
  try {
    driver().init(0);
    driver().getDevice(&device_, 0);
  } catch (const Error &error) {
    throw Unavailable(error.what());
  }
  // The primary context is the one that CUDA's runtime library uses, so the two share buffers.
  Handle context = nullptr;
  driver().retainContext(&context, device_);
  driver().setContext(context);
}

Device::~Device() { driver().releaseContext.attempt(device_); }

std::string Device::name() const {
  std::array<char, 256> text{};
  driver().getDeviceName(text.data(), text.size() - 1, device_);
  return text.data();
}

Buffer::Buffer(size_t bytes) : bytes_(bytes) { driver().allocate(&address_, bytes); }

Buffer::~Buffer() { driver().release.attempt(address_); }

} // namespace lanewise::cuda
