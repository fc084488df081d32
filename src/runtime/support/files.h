#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <sys/stat.h>

namespace lanewise {

/// Owns a file descriptor, or none if the call that made it failed.
class Descriptor {
public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor &&other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor &operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  int number() const { return number_; }
  void leak() { number_ = -1; }

private:
  int number_;
};

/// A descriptor that is kept between calls. The host may close it meanwhile, as daemons close all,
/// and give its number to a file of its own, which this then neither uses nor closes.
class KeptDescriptor {
public:
  explicit KeptDescriptor(Descriptor descriptor = Descriptor()) { reset(std::move(descriptor)); }
  KeptDescriptor(const KeptDescriptor &) = delete;
  KeptDescriptor &operator=(const KeptDescriptor &) = delete;
  ~KeptDescriptor() { reset(); }

  void reset(Descriptor descriptor = Descriptor());
  /// An empty one if it has been lost.
  const Descriptor &get() const;

private:
  Descriptor descriptor_;
  dev_t device_ = 0;
  ino_t inode_ = 0;
};

/// The whole of a regular file, from its start.
std::optional<std::vector<uint8_t>> readAll(const Descriptor &file);
std::optional<std::vector<uint8_t>> readFile(const std::string &path);
/// Empty if the file cannot be read.
std::string readText(const std::string &path);
bool writeAll(const Descriptor &file, std::span<const uint8_t> bytes);
/// The same for a caller that ignores SIGXFSZ. Returns zero or the value of errno.
int writeBytes(int file, std::span<const uint8_t> bytes);

struct FileEntry {
  std::string name;
  struct stat status;
};

/// The regular files directly in `directory`, in no order.
std::vector<FileEntry> listFiles(const std::string &directory);

inline std::span<const uint8_t> asBytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t *>(text.data()), text.size()};
}

} // namespace lanewise
