#include "cli/files.h"

#include "cli/command.h"

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <filesystem>
#include <unistd.h>

namespace lanewise::cli {
namespace {

using File = std::unique_ptr<FILE, int (*)(FILE *)>;

[[noreturn]] void fail(std::string_view action, const std::string &path, int code = errno) {
  throw Error(fmt::format("cannot {} {}: {}", action, path, std::strerror(code)));
}

bool writeAll(FILE *file, std::span<const uint8_t> bytes) {
  return file && std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() &&
         std::fflush(file) == 0;
}

File open(const std::string &path, const char *mode) {
  return {std::fopen(path.c_str(), mode), std::fclose};
}

} // namespace

std::vector<uint8_t> readFile(const std::string &path) {
  const File file = open(path == "-" ? "/dev/stdin" : path, "rb");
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
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(path, ignored);
  // Renaming over a link, a device or a pipe would replace it.
  if (path == "-" || (fs::exists(status) && !fs::is_regular_file(status))) {
    if (!writeAll(path == "-" ? stdout : open(path, "wb").get(), bytes))
      fail("write", path);
    return;
  }
  const std::string draft = fmt::format("{}.{}.part", path, getpid());
  if (!writeAll(open(draft, "wb").get(), bytes) || std::rename(draft.c_str(), path.c_str()) != 0) {
    const int code = errno;
    fs::remove(draft, ignored);
    fail("write", path, code);
  }
}

void writeFile(const std::string &path, std::string_view text) {
  writeFile(path, {reinterpret_cast<const uint8_t *>(text.data()), text.size()});
}

void requireWritable(const std::string &path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored))
    fail("write", path, EISDIR);
  const std::filesystem::path folder = std::filesystem::path(path).replace_filename(".");
  if (path != "-" && access(path.c_str(), W_OK) != 0 && access(folder.c_str(), W_OK) != 0)
    fail("write", path);
}

void requireDistinct(const std::string &output, const std::string &input) {
  if (std::error_code ignored; std::filesystem::equivalent(output, input, ignored))
    throw UsageError(fmt::format("the output would overwrite {}; name another with -o", input));
}

} // namespace lanewise::cli
