#include "cli/files.h"

#include "cli/command.h"
#include "runtime/support/files.h"

#include <fmt/format.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <random>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;
using Content = std::span<const uint8_t>;

[[noreturn]] void fail(std::string_view action, const std::string &path, int code = errno) {
  throw Error(fmt::format("cannot {} {}: {}", action, path, std::strerror(code)));
}

/// What a path leads to through its symbolic links. The file need not exist.
struct Destination {
  fs::path file;
  /// For a name such as /dev/stdout. Opening that again would lose its place, or a shell's >>.
  std::optional<int> descriptor;

  fs::path folder() const { return fs::path(file).replace_filename("."); }
};

Destination destinationOf(const std::string &path) {
  constexpr int kMaxLinks = 40;
  if (path == "-")
    return {.descriptor = STDOUT_FILENO};
  Destination destination{.file = path};
  std::error_code ignored;
  for (int links = 0; fs::is_symlink(destination.file, ignored); ++links) {
    if (fs::equivalent(destination.folder(), "/proc/self/fd", ignored))
      return {.descriptor = std::stoi(destination.file.filename())};
    if (links == kMaxLinks)
      fail("write", path, ELOOP);
    destination.file = destination.file.parent_path() / fs::read_symlink(destination.file);
  }
  return destination;
}

// The functions that write return zero or the value of errno.

/// Renames a finished draft over the file, so that nobody ever sees part of one. Empty if no draft
/// can take the place, the owner and the mode of the `old` file.
std::optional<int> replace(const Destination &destination, const struct stat *old, Content bytes) {
  const fs::path draft =
      destination.folder() / fmt::format(".lanewise-{:08x}.part", std::random_device()());
  const Descriptor file(
      open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? 0600 : 0666));
  if (!file)
    return old ? std::nullopt : std::optional(errno);
  std::optional<int> code;
  if (!old || (fchown(file.number(), old->st_uid, old->st_gid) == 0 &&
               fchmod(file.number(), old->st_mode & ALLPERMS) == 0))
    code = writeBytes(file.number(), bytes);
  if (code == 0 && rename(draft.c_str(), destination.file.c_str()) != 0)
    code = old ? std::nullopt : std::optional(errno);
  if (code != 0)
    unlink(draft.c_str());
  return code;
}

/// Keeps the file itself, and puts its old bytes back if the new ones do not fit.
int overwrite(const fs::path &path, off_t oldSize, Content bytes) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  if (!file)
    return errno;
  const std::vector<uint8_t> old =
      access(path.c_str(), R_OK) == 0 ? readFile(path) : std::vector<uint8_t>();
  const int code = writeBytes(file.number(), bytes);
  if (code != 0) {
    const size_t spoilt = lseek(file.number(), 0, SEEK_CUR);
    lseek(file.number(), 0, SEEK_SET);
    writeBytes(file.number(), Content(old).first(std::min(spoilt, old.size())));
  }
  return ftruncate(file.number(), code == 0 ? std::ssize(bytes) : oldSize) == 0 ? code : errno;
}

int writeTo(const Destination &destination, Content bytes) {
  if (destination.descriptor) {
    std::fflush(nullptr);
    return writeBytes(*destination.descriptor, bytes);
  }
  const char *path = destination.file.c_str();
  struct stat old{};
  if (stat(path, &old) != 0)
    return errno == ENOENT ? replace(destination, nullptr, bytes).value_or(0) : errno;
  if (!S_ISREG(old.st_mode)) {
    const Descriptor device(open(path, O_WRONLY | O_CLOEXEC));
    return device ? writeBytes(device.number(), bytes) : errno;
  }
  // A new file would lack the old one's other names, and attributes such as its access list.
  if (old.st_nlink == 1 && listxattr(path, nullptr, 0) <= 0)
    if (const std::optional<int> code = replace(destination, &old, bytes))
      return *code;
  return overwrite(destination.file, old.st_size, bytes);
}

} // namespace

bool hasExtension(const std::string &path, const char *extension) {
  return strcasecmp(fs::path(path).extension().c_str(), extension) == 0;
}

std::vector<uint8_t> readFile(const std::string &path) {
  const std::unique_ptr<FILE, int (*)(FILE *)> file(
      std::fopen(path == "-" ? "/dev/stdin" : path.c_str(), "rb"), std::fclose);
  if (!file)
    fail("read", path);
  std::vector<uint8_t> bytes;
  std::array<uint8_t, 1 << 16> block;
  while (const size_t count = std::fread(block.data(), 1, block.size(), file.get()))
    bytes.insert(bytes.end(), block.begin(), block.begin() + count);
  if (std::ferror(file.get()))
    fail("read", path);
  return bytes;
}

void writeFile(const std::string &path, std::span<const uint8_t> bytes) {
  requireWritable(path);
  // Under `ulimit -f` the write must fail, and not end the process halfway.
  const auto before = std::signal(SIGXFSZ, SIG_IGN);
  const int code = writeTo(destinationOf(path), bytes);
  std::signal(SIGXFSZ, before);
  if (code != 0)
    fail("write", path, code);
}

void writeFile(const std::string &path, std::string_view text) {
  writeFile(path, {reinterpret_cast<const uint8_t *>(text.data()), text.size()});
}

void requireWritable(const std::string &path) {
  const Destination destination = destinationOf(path);
  if (destination.descriptor)
    return;
  if (std::error_code ignored; fs::is_directory(destination.file, ignored))
    fail("write", path, EISDIR);
  if (access(destination.file.c_str(), W_OK) != 0 &&
      (errno != ENOENT || access(destination.folder().c_str(), W_OK) != 0))
    fail("write", path);
}

void requireDistinct(const std::string &output, const std::string &input) {
  if (std::error_code ignored; fs::equivalent(output, input, ignored))
    throw UsageError(fmt::format("the output would overwrite {}; name another", input));
}

} // namespace lanewise::cli
