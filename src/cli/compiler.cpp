#include "cli/compiler.h"

#include "cli/command.h"
#include "cli/files.h"
#include "cli/terminal.h"
#include "runtime/build/compiler_client.h"
#include "runtime/host/settings.h"

#include <fmt/format.h>

namespace lanewise::cli {

SourceUnit readSourceUnit(const std::string &path, const std::string &buildOptions) {
  SourceUnit unit{.name = path == "-" ? "<stdin>" : path,
                  .content = readFile(path),
                  .options = buildOptions,
                  .workingDirectory = workingDirectory()};
  if (hasExtension(path, ".ll") || hasExtension(path, ".bc"))
    unit.language = Language::LlvmIr;
  else if (hasExtension(path, ".spv"))
    unit.language = Language::SpirV;
  return unit;
}

Reply askOrFail(const Request &request, const std::string &action) {
  std::optional<Progress> progress(std::in_place, action);
  Reply reply = askCompiler(request);
  progress.reset();
  fmt::print(stderr, "{}", reply.log);
  if (reply.outcome == Outcome::InvalidOptions)
    throw UsageError("cannot " + action);
  if (reply.outcome != Outcome::Success)
    throw Error("cannot " + action);
  return reply;
}

} // namespace lanewise::cli
