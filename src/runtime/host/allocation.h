#pragma once

#include <cstddef>

namespace lanewise {

inline constexpr size_t kMemoryAlignment = 128;

/// Memory for a buffer, an image or shared virtual memory. Its contents start undefined.
class Allocation {
public:
  Allocation() = default;
  /// Throws CL_MEM_OBJECT_ALLOCATION_FAILURE. `alignment` is a power of two up to a page.
  explicit Allocation(size_t bytes, size_t alignment = 1);
  Allocation(Allocation &&other) noexcept { swap(other); }
  Allocation &operator=(Allocation other) noexcept {
    swap(other);
    return *this;
  }
  ~Allocation();

  std::byte *data() const { return data_; }
  size_t size() const { return size_; }

private:
  void swap(Allocation &other) noexcept;

  std::byte *data_ = nullptr;
  size_t size_ = 0;
  std::byte *block_ = nullptr;
  /// Zero if the block came from malloc.
  size_t mappedBytes_ = 0;
};

} // namespace lanewise
