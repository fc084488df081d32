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

uint16_t opcodeOf(StringRef instruction) { return read16le(instruction.data()); }

/// Ends early at a damaged instruction.
SmallVector<StringRef> instructionsOf(StringRef binary) {
  SmallVector<StringRef> instructions;
  for (StringRef rest = binary.substr(kHeaderBytes); rest.size() >= kWordBytes;) {
    const size_t bytes = kWordBytes * read16le(rest.data() + 2);
    if (bytes == 0 || bytes > rest.size())
      break;
    instructions.push_back(rest.take_front(bytes));
    rest = rest.drop_front(bytes);
  }
  return instructions;
}

/// Strings belong at the start of the debug section.
StringRef fromDebugSection(StringRef binary) {
  for (const StringRef instruction : instructionsOf(binary))
    if (!is_contained<uint16_t>({OpCapability, OpExtension, OpExtInstImport, OpMemoryModel,
                                 OpEntryPoint, OpExecutionMode, OpExecutionModeId},
                                opcodeOf(instruction)))
      return binary.drop_front(instruction.begin() - binary.begin());
  return "";
}

} // namespace

std::string withoutExtension(StringRef binary, StringRef name) {
  std::string result = binary.take_front(kHeaderBytes).str();
  for (const StringRef instruction : instructionsOf(binary))
    if (opcodeOf(instruction) != OpExtension || instruction.substr(kWordBytes).rtrim('\0') != name)
      result += instruction;
  return result;
}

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
  const SmallVector<StringRef> instructions = instructionsOf(binary);
  if (instructions.empty() || instructions.back().end() != binary.end())
    return failure("the SPIR-V module is damaged");
  std::string strings;
  for (const StringRef instruction : instructions)
    if (opcodeOf(instruction) == OpString)
      strings += instruction.substr(kStringTextOffset);
  if (std::optional<ProgramManifest> manifest = manifestFromLines(strings))
    return std::move(*manifest);
  return failure("the SPIR-V module holds no Lanewise manifest");
}

} // namespace lanewise
