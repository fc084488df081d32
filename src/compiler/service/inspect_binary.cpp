#include "compiler/service/inspect_binary.h"

#include "abi/manifest_lines.h"
#include "abi/program_binary.h"
#include "compiler/amdgpu/amd_binary.h"
#include "compiler/spirv/spirv_binary.h"
#include "compiler/support/failure.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Magic.h>

using namespace llvm;

namespace lanewise {
namespace {

Expected<ProgramManifest> manifestOf(const Bytes &binary) {
  const StringRef content = toStringRef(binary);
  if (content.starts_with("\177ELF"))
    return inspectAmdBinary(content);
  if (identify_magic(content) == file_magic::spirv_object)
    return inspectSpirVBinary(content);

  std::string problem;
  if (std::optional<ProgramImage> program = readProgramBinary(binary, problem))
    return std::move(program->manifest);
  if (content.contains('\0'))
    return failure(problem);
  if (std::optional<ProgramManifest> manifest = manifestFromLines(content))
    return std::move(*manifest);
  return failure("the file is not a binary of 'lanewise compile', or its manifest is damaged");
}

} // namespace

Error inspectBinary(const Bytes &binary, Reply &reply) {
  if (Error error = manifestOf(binary).moveInto(reply.program.manifest))
    return error;
  reply.outcome = Outcome::Success;
  return Error::success();
}

} // namespace lanewise
