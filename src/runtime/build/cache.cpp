#include "runtime/build/cache.h"

#include "abi/digest.h"
#include "runtime/build/cache_entry.h"
#include "runtime/host/settings.h"
#include "runtime/support/files.h"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include <fcntl.h>
#include <unistd.h>

namespace lanewise {
namespace {

constexpr std::string_view kSuffix = ".lanewise";
constexpr size_t kKeyDigits = 32;
/// An entry's date is its last use, to within this.
constexpr time_t kTouchIntervalSeconds = 600;
/// The cache is pruned about each time that this fraction of its limit has been written.
constexpr uint64_t kPruneFraction = 16;

bool isEnabled() { return !settings().cacheDirectory.empty(); }

std::string entryPath(const std::string &key) {
  return (settings().cacheDirectory + "/" + key).append(kSuffix);
}

/// Entries, and temporary files that a killed process left.
std::vector<FileEntry> ownFiles() {
  std::vector<FileEntry> files = listFiles(settings().cacheDirectory);
  std::erase_if(files, [](const FileEntry &file) { return file.name.find(kSuffix) != kKeyDigits; });
  return files;
}

void removeFile(const FileEntry &file) {
  unlink((settings().cacheDirectory + "/" + file.name).c_str());
}

void prune() {
  std::vector<FileEntry> files = ownFiles();
  std::ranges::sort(files, std::greater(), [](const FileEntry &file) {
    return std::pair(file.status.st_mtim.tv_sec, file.status.st_mtim.tv_nsec);
  });
  const uint64_t target = settings().cacheBytes - 2 * settings().cacheBytes / kPruneFraction;
  uint64_t total = 0;
  for (const FileEntry &file : files) {
    total += file.status.st_size;
    if (total > target)
      removeFile(file);
  }
}

/// The key serves as a random number, so that processes need share no counter.
bool isTimeToPrune(const std::string &key, uint64_t writtenBytes) {
  const uint64_t draw = std::strtoull(key.substr(0, 16).c_str(), nullptr, 16);
  return draw % (settings().cacheBytes / kPruneFraction) < writtenBytes;
}

/// Not std::filesystem, whose folders the umask may leave open to others.
void makeDirectories(const std::string &path) {
  for (size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    mkdir(path.substr(0, end).c_str(), 0700);
  }
}

bool isUnchanged(const Dependency &dependency) {
  if (dependency.digest.empty())
    return access(dependency.path.c_str(), F_OK) != 0;
  const auto bytes = readFile(dependency.path);
  return bytes && contentDigest(*bytes) == dependency.digest;
}

bool isCurrent(const LibraryStamp &library) { return fileStamp(library.path) == library.stamp; }

bool othersMayWrite(const struct stat &status) {
  return (status.st_mode & (S_IWGRP | S_IWOTH)) != 0;
}

/// Whether nobody else can swap an entry for another, by way of any folder above it.
bool isFolderPrivate() {
  std::array<char, PATH_MAX> resolved{};
  if (!realpath(settings().cacheDirectory.c_str(), resolved.data()))
    return false;
  for (std::string path : {settings().cacheDirectory, std::string(resolved.data())})
    for (; !path.empty(); path.resize(path.rfind('/')))
      if (struct stat status{};
          lstat(path.c_str(), &status) != 0 || (status.st_uid != geteuid() && status.st_uid != 0) ||
          (S_ISDIR(status.st_mode) && othersMayWrite(status) && (status.st_mode & S_ISVTX) == 0))
        return false;
  return true;
}

} // namespace

std::string loadablePath(const std::string &key) { return isFolderPrivate() ? entryPath(key) : ""; }

std::optional<Reply> loadFromCache(const std::string &key) {
  if (!isEnabled())
    return std::nullopt;
  const Descriptor file(
      open(entryPath(key).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW));
  // An entry is code that will run with this user's rights.
  struct stat status{};
  if (fstat(file.number(), &status) != 0 || status.st_uid != geteuid() || othersMayWrite(status))
    return std::nullopt;
  const auto bytes = readAll(file);
  std::optional<Reply> reply = bytes ? readCacheEntry(key, *bytes) : std::nullopt;
  if (!reply || !std::ranges::all_of(reply->dependencies, isUnchanged) ||
      !std::ranges::all_of(reply->libraries, isCurrent))
    return std::nullopt;
  if (time(nullptr) - status.st_mtime > kTouchIntervalSeconds)
    futimens(file.number(), nullptr);
  return reply;
}

bool storeInCache(const std::string &key, const Reply &reply) {
  // Replacing another process's entry would, on a network file system, take it from its readers.
  return loadFromCache(key) || replaceInCache(key, reply);
}

bool replaceInCache(const std::string &key, const Reply &reply) {
  if (!isEnabled())
    return false;
  if (access(settings().cacheDirectory.c_str(), F_OK) != 0)
    makeDirectories(settings().cacheDirectory);
  const Bytes bytes = writeCacheEntry(key, reply);
  const std::string path = entryPath(key);
  std::string temporary = path + ".XXXXXX";
  const Descriptor file(mkostemp(temporary.data(), O_CLOEXEC));
  if (!file)
    return false;
  // A network file system reports a full disk only when some descriptor of the file is closed.
  if (!writeAll(file, bytes) || close(fcntl(file.number(), F_DUPFD_CLOEXEC, 0)) != 0 ||
      std::rename(temporary.c_str(), path.c_str()) != 0) {
    unlink(temporary.c_str());
    return false;
  }
  if (isTimeToPrune(key, bytes.size()))
    prune();
  return true;
}

CacheUsage cacheUsage() {
  CacheUsage usage;
  for (const FileEntry &file : ownFiles()) {
    ++usage.entries;
    usage.bytes += file.status.st_size;
  }
  return usage;
}

void clearCache() { std::ranges::for_each(ownFiles(), removeFile); }

} // namespace lanewise
