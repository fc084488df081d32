#include "runtime/cpu/launch_profile.h"

#include "abi/digest.h"
#include "runtime/settings.h"
#include "runtime/support/files.h"
#include "runtime/support/function_ref.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace lanewise {
namespace {

void collect(const std::string &name, FunctionRef<Request()> request) {
  const std::string path = settings().requestDirectory + "/" + name;
  if (const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
      file)
    writeAll(file, encode(request()));
}

} // namespace

std::string describeLaunch(const LaunchContext &context, const std::optional<Extent> &hostGroupSize,
                           const VariantStore &store, const Variant &variant) {
  const auto list = [&](const uint64_t *sizes) {
    return fmt::format("[{}]", fmt::join(sizes, sizes + context.workDimensions, ","));
  };
  std::string fields = fmt::format(
      R"(,"global":{},"local":{},"tuned":{})", list(context.globalSize),
      hostGroupSize ? list(hostGroupSize->data()) : "null", variant.key.effort == Effort::Tuned);
  if (settings().requestDirectory.empty())
    return fields;
  const std::string name = contentDigest(
      asBytes(store.program().digest + store.kernel().name + contentDigest(encode(variant.key))));
  collect(name, [&] { return store.requestFor(variant.key); });
  return fields + fmt::format(R"(,"variant":"{}")", name);
}

void collectSource(const Request &request, const ProgramImage &program) {
  if (!settings().requestDirectory.empty())
    collect(contentDigest(program.bitcode), [&] { return request; });
}

} // namespace lanewise
