#include "compiler/frontend/source_files.h"

#include "abi/digest.h"
#include "compiler/support/limits.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/MemoryBuffer.h>

using namespace llvm;

namespace lanewise {
namespace {

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc23-extensions"
constexpr char kPrelude[] = {
#embed "opencl-c-base.h"
    ,
#embed "prelude.cl"
    , 0};
#pragma clang diagnostic pop

/// A file whose bytes were read once, so that the digest is of exactly what clang compiles.
class ReadFile : public vfs::File {
public:
  ReadFile(const vfs::Status &status, std::unique_ptr<MemoryBuffer> content)
      : info(vfs::Status::copyWithNewSize(status, content->getBufferSize())),
        content(std::move(content)) {}

  ErrorOr<vfs::Status> status() override { return info; }
  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &name, int64_t, bool,
                                                   bool) override {
    return MemoryBuffer::getMemBufferCopy(content->getBuffer(), name);
  }
  std::error_code close() override { return {}; }

private:
  vfs::Status info;
  std::unique_ptr<MemoryBuffer> content;
};

class RecordingFileSystem : public vfs::ProxyFileSystem {
public:
  explicit RecordingFileSystem(std::vector<Dependency> &dependencies)
      : ProxyFileSystem(vfs::createPhysicalFileSystem()), dependencies(dependencies) {}

  ErrorOr<vfs::Status> status(const Twine &path) override {
    ErrorOr<vfs::Status> info = ProxyFileSystem::status(path);
    if (!info)
      record(path, "");
    return info;
  }

  bool exists(const Twine &path) override { return static_cast<bool>(status(path)); }

  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &path) override {
    const ErrorOr<vfs::Status> info = status(path);
    if (!info)
      return info.getError();
    // Reading a pipe or a device might never end.
    if (!info->isRegularFile())
      return info->isDirectory() ? std::errc::is_a_directory : std::errc::not_supported;
    if (info->getSize() > kMaxSourceBytes)
      return std::errc::file_too_large;
    auto content = getUnderlyingFS().getBufferForFile(path, -1, false, /*IsVolatile=*/true);
    if (!content)
      return content.getError();
    record(path, contentDigest(arrayRefFromStringRef((*content)->getBuffer())));
    return std::make_unique<ReadFile>(*info, std::move(*content));
  }

private:
  void record(const Twine &path, std::string digest) {
    SmallString<256> absolute;
    path.toVector(absolute);
    if (!makeAbsolute(absolute) && recorded.insert(absolute).second)
      dependencies.push_back({absolute.str().str(), std::move(digest)});
  }

  std::vector<Dependency> &dependencies;
  StringSet<> recorded;
};

/// Hosts join files into one source, which leaves their byte-order marks where clang does not
/// expect them. And on a last line that has no end, clang takes quadratic time to find columns.
std::unique_ptr<MemoryBuffer> tidied(const Bytes &source) {
  SmallVector<StringRef> pieces;
  toStringRef(source).split(pieces, "\n\xEF\xBB\xBF");
  return MemoryBuffer::getMemBufferCopy(join(pieces, "\n") + "\n");
}

} // namespace

std::string mainFileName(const SourceUnit &unit) {
  if (unit.name.empty())
    return "<source>";
  return unit.name.starts_with('-') ? "./" + unit.name : unit.name;
}

IntrusiveRefCntPtr<vfs::FileSystem> createSourceFileSystem(const SourceUnit &unit,
                                                           std::vector<Dependency> &dependencies) {
  const auto real = makeIntrusiveRefCnt<RecordingFileSystem>(dependencies);
  // A working directory that has been deleted holds no header, and must not stop the build.
  if (real->setCurrentWorkingDirectory(unit.workingDirectory))
    real->setCurrentWorkingDirectory("/");

  const auto given = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  auto files = makeIntrusiveRefCnt<vfs::OverlayFileSystem>(real);
  files->pushOverlay(given);
  given->addFile(kPreludePath, 0, MemoryBuffer::getMemBuffer(kPrelude));
  given->addFile(mainFileName(unit), 0, tidied(unit.content));
  for (const Header &header : unit.headers)
    if (!header.name.empty())
      given->addFile(header.name, 0, tidied(header.text));
  return files;
}

} // namespace lanewise
