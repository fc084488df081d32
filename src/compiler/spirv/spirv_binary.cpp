#include "compiler/spirv/spirv_binary.h"

#include "abi/manifest_lines.h"
#include "compiler/support/failure.h"

#include <llvm/ADT/DenseSet.h>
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
constexpr uint32_t kUniformConstant = 0;
/// Its number in OpenCL.std, the only set of extended instructions that we import.
constexpr uint32_t kPrintf = 184;

enum Opcode : uint16_t {
  OpString = 7,
  OpExtension = 10,
  OpExtInstImport = 11,
  OpExtInst = 12,
  OpMemoryModel = 14,
  OpEntryPoint = 15,
  OpExecutionMode = 16,
  OpCapability = 17,
  OpTypeInt = 21,
  OpTypePointer = 32,
  OpConstant = 43,
  OpConstantNull = 46,
  OpVariable = 59,
  OpBitcast = 124,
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

std::string inStrictForms(StringRef binary) {
  std::string result = binary.take_front(kHeaderBytes).str();
  raw_string_ostream out(result);
  const auto emit = [&](uint16_t opcode, ArrayRef<uint32_t> operands) {
    Writer words(out, endianness::little);
    words.write<uint32_t>((operands.size() + 1) << 16 | opcode);
    words.write(operands);
  };
  uint32_t nextId = read32le(binary.data() + kIdBoundOffset);
  uint32_t wordType = 0, textType = 0;
  DenseSet<uint32_t> variables;
  for (const StringRef instruction : instructionsOf(binary)) {
    const uint16_t opcode = opcodeOf(instruction);
    SmallVector<uint32_t> operands;
    for (size_t at = kWordBytes; at < instruction.size(); at += kWordBytes)
      operands.push_back(read32le(instruction.data() + at));

    if (opcode == OpConstantNull && operands[0] == wordType) {
      emit(OpConstant, {wordType, operands[1], 0});
      continue;
    }
    if (opcode == OpExtInst && operands[3] == kPrintf && variables.contains(operands[4])) {
      emit(OpBitcast, {textType, nextId, operands[4]});
      operands[4] = nextId++;
    }
    emit(opcode, operands);
    if (opcode == OpVariable)
      variables.insert(operands[1]);
    if (opcode == OpTypeInt && operands[1] == 32)
      wordType = operands[0];
    if (opcode == OpTypeInt && operands[1] == 8)
      emit(OpTypePointer, {textType = nextId++, kUniformConstant, operands[0]});
  }
  write32le(result.data() + kIdBoundOffset, nextId);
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
