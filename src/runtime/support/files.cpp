#include "runtime/support/files.h"

#include <cerrno>
#include <memory>

#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

namespace lanewise {

Descriptor::~Descriptor() {
  if (number_ >= 0)
    close(number_);
}

void KeptDescriptor::reset(Descriptor descriptor) {
  if (!get() || descriptor.number() == descriptor_.number())
    descriptor_.leak();
  descriptor_ = std::move(descriptor);
  if (struct stat status{}; descriptor_ && fstat(descriptor_.number(), &status) == 0) {
    device_ = status.st_dev;
    inode_ = status.st_ino;
  }
}

const Descriptor &KeptDescriptor::get() const {
  static const Descriptor &none = *new Descriptor;
  struct stat status{};
  const bool isOurs = descriptor_ && fstat(descriptor_.number(), &status) == 0 &&
                      status.st_dev == device_ && status.st_ino == inode_;
  return isOurs ? descriptor_ : none;
}

std::optional<std::vector<uint8_t>> readAll(const Descriptor &file) {
  struct stat status{};
  if (fstat(file.number(), &status) != 0 || !S_ISREG(status.st_mode))
    return std::nullopt;
  // Files in /proc report no size, so read until the end whatever the size says.
  constexpr size_t kSlack = 4096;
  std::vector<uint8_t> bytes(status.st_size + kSlack);
  size_t filled = 0;
  while (true) {
    const ssize_t count = pread(file.number(), bytes.data() + filled, bytes.size() - filled,
                                static_cast<off_t>(filled));
    if (count == 0)
      break;
    if (count < 0 && errno != EINTR)
      return std::nullopt;
    filled += std::max<ssize_t>(count, 0);
    if (filled == bytes.size())
      bytes.resize(2 * filled);
  }
  bytes.resize(filled);
  return bytes;
}

std::optional<std::vector<uint8_t>> readFile(const std::string &path) {
  return readAll(Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)));
}

std::string readText(const std::string &path) {
  const auto bytes = readFile(path);
  return bytes ? std::string(bytes->begin(), bytes->end()) : std::string();
}

int writeBytes(int file, std::span<const uint8_t> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(file, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR)
      return errno;
    bytes = bytes.subspan(std::max<ssize_t>(count, 0));
  }
  return 0;
}

bool writeAll(const Descriptor &file, std::span<const uint8_t> bytes) {
  // Writing past the host's file size limit would end it with SIGXFSZ.
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes.size() > limit.rlim_cur)
    return false;
  return writeBytes(file.number(), bytes) == 0;
}

std::vector<FileEntry> listFiles(const std::string &directory) {
  std::vector<FileEntry> files;
  const std::unique_ptr<DIR, int (*)(DIR *)> stream(opendir(directory.c_str()), closedir);
  if (!stream)
    return files;
  while (const dirent *entry = readdir(stream.get())) {
    struct stat status{};
    if (fstatat(dirfd(stream.get()), entry->d_name, &status, 0) == 0 && S_ISREG(status.st_mode))
      files.push_back({entry->d_name, status});
  }
  return files;
}

} // namespace lanewise
