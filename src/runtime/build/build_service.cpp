#include "runtime/build/build_service.h"

#include "abi/digest.h"
#include "runtime/build/cache.h"
#include "runtime/build/compiler_client.h"
#include "runtime/build/installation.h"
#include "runtime/host/settings.h"
#include "runtime/support/architecture.h"
#include "runtime/support/files.h"

#include <fcntl.h>
#include <unistd.h>

namespace lanewise {

std::string cacheKey(const Request &request) {
  std::string identity =
      contentDigest(encode(request)) + compilerBuildId() + " " + std::to_string(geteuid());
  if (std::holds_alternative<VariantRequest>(request) ||
      std::holds_alternative<CpuRequest>(request))
    identity += cpuSignature();
  return contentDigest(asBytes(identity));
}

Reply serve(Request request, bool *wasCached) {
  // A build that looked for no file is the same in every working directory.
  auto *compile = std::get_if<CompileRequest>(&request);
  std::string directory = compile ? std::exchange(compile->unit.workingDirectory, "") : "";
  const std::string anywhereKey = cacheKey(request);
  const std::string hereKey = contentDigest(asBytes(anywhereKey + directory));
  if (compile)
    compile->unit.workingDirectory = std::move(directory);
  for (const std::string &key : {anywhereKey, hereKey})
    if (auto cached = loadFromCache(key))
      return std::move(*cached);

  if (wasCached)
    *wasCached = false;
  Reply reply = askCompiler(request);
  if (reply.outcome == Outcome::Success && !reply.isVolatile)
    storeInCache(reply.dependencies.empty() ? anywhereKey : hereKey, reply);
  return reply;
}

void collectRequest(const std::string &name, FunctionRef<Request()> request) {
  const std::string path = settings().requestDirectory + "/" + name;
  if (const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
      file)
    writeAll(file, encode(request()));
}

} // namespace lanewise
