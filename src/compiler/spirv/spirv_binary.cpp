#include "compiler/spirv/spirv_binary.h"

#include "abi/manifest_lines.h"
#include "compiler/support/failure.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/EndianStream.h>

using namespace llvm;
using namespace llvm::support::endian;

namespace lanewise {
namespace {

constexpr size_t kWordBytes = 4;
constexpr size_t kIdBoundOffset = 3 * kWordBytes;
constexpr size_t kHeaderBytes = 5 * kWordBytes;
/// An OpString's text follows its opcode and its id.
constexpr size_t kStringTextOffset = 2 * kWordBytes;

enum Opcode : uint16_t {
  OpString = 7,
  OpExtension = 10,
  OpExtInstImport = 11,
  OpMemoryModel = 14,
  OpEntryPoint = 15,
  OpExecutionMode = 16,
  OpCapability = 17,
  OpExecutionModeId = 331,
};

/// Empty at the end of the module, or at a damaged instruction.
StringRef firstInstruction(StringRef code) {
  const size_t bytes = code.size() < kWordBytes ? 0 : kWordBytes * read16le(code.data() + 2);
  return bytes <= code.size() ? code.take_front(bytes) : "";
}

uint16_t opcodeOf(StringRef instruction) { return read16le(instruction.data()); }

/// Strings belong at the start of the debug section.
StringRef fromDebugSection(StringRef binary) {
  StringRef rest = binary.substr(kHeaderBytes);
  for (StringRef next; !(next = firstInstruction(rest)).empty(); rest = rest.substr(next.size()))
    if (!is_contained<uint16_t>({OpCapability, OpExtension, OpExtInstImport, OpMemoryModel,
                                 OpEntryPoint, OpExecutionMode, OpExecutionModeId},
                                opcodeOf(next)))
      break;
  return rest;
}

} // namespace

std::string addManifestStrings(StringRef binary, const ProgramManifest &manifest) {
  const StringRef rest = fromDebugSection(binary);
  std::string result = binary.drop_back(rest.size()).str();
  raw_string_ostream out(result);
  Writer words(out, endianness::little);
  uint32_t nextId = read32le(binary.data() + kIdBoundOffset);
  const std::string lines = manifestToLines(manifest);
  for (const StringRef line : split(StringRef(lines).rtrim(), '\n')) {
    const size_t textBytes = alignTo(line.size() + 1, kWordBytes);
    words.write<uint16_t>(OpString);
    words.write<uint16_t>((kStringTextOffset + textBytes) / kWordBytes);
    words.write(nextId++);
    (out << line).write_zeros(textBytes - line.size());
  }
  out << rest;
  write32le(result.data() + kIdBoundOffset, nextId);
  return result;
}

Expected<ProgramManifest> inspectSpirVBinary(StringRef binary) {
  std::string strings;
  StringRef rest = binary.substr(kHeaderBytes);
  for (StringRef next; !(next = firstInstruction(rest)).empty(); rest = rest.substr(next.size()))
    if (opcodeOf(next) == OpString)
      strings += next.substr(kStringTextOffset);
  if (!rest.empty())
    return failure("the SPIR-V module is damaged");
  if (std::optional<ProgramManifest> manifest = manifestFromLines(strings))
    return std::move(*manifest);
  return failure("the SPIR-V module holds no Lanewise manifest");
}

} // namespace lanewise
