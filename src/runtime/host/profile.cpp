#include "runtime/host/profile.h"

#include "abi/manifest_io.h"
#include "runtime/host/settings.h"
#include "runtime/support/error.h"
#include "runtime/support/files.h"

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace lanewise {
namespace {

Descriptor openProfile() {
  const std::string &path = settings().profileFile;
  Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!file)
    std::fprintf(stderr, "lanewise: cannot write the profile %s: %s\n", path.c_str(),
                 std::strerror(errno));
  return file;
}

/// Opens the file again if the host has closed it. Old ones stay, as other threads may be looking.
const Descriptor &profileFile() {
  static std::atomic<const KeptDescriptor *> file = new KeptDescriptor(openProfile());
  static const bool isWritable = bool(file.load()->get());
  if (const Descriptor &current = file.load()->get(); current || !isWritable)
    return current;
  return (file = new KeptDescriptor(openProfile()))->get();
}

} // namespace

ProfileSpan::ProfileSpan(const char *category, std::string_view name, const char *figureName,
                         uint64_t figure)
    : category_(category), name_(name), figureName_(figureName), figure_(figure),
      start_(!settings().profileFile.empty() && profileFile() ? now() : 0) {}

ProfileSpan::~ProfileSpan() {
  if (start_ == 0)
    return;
  const Nanoseconds duration = now() - start_;
  guarded([&] {
    const std::string line = fmt::format(
        R"({{"name":{},"cat":"{}","ph":"X","ts":{}.{:03},"dur":{}.{:03},"pid":{},"tid":{},)"
        R"("args":{{"{}":{}{}}}}})"
        "\n",
        jsonString(name_), category_, start_ / kMicrosecond, start_ % kMicrosecond,
        duration / kMicrosecond, duration % kMicrosecond, getpid(), syscall(SYS_gettid),
        figureName_, figure_, fields_);
    writeAll(profileFile(), asBytes(line));
  });
}

} // namespace lanewise
