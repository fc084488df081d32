#include "compiler/frontend/read_spirv.h"

#include "abi/features.h"
#include "compiler/support/bitcode.h"
#include "compiler/support/failure.h"
#include "compiler/support/support_files.h"

#include <cstring>
#include <dlfcn.h>
#include <map>

using namespace llvm;

namespace lanewise {
namespace {

constexpr uint32_t kMagic = 0x07230203;
constexpr size_t kHeaderWords = 5;
constexpr uint32_t kSpecIdDecoration = 1;
constexpr uint32_t kPhysical64Addressing = 2;

enum Opcode : uint16_t {
  OpMemoryModel = 14,
  OpSpecConstantTrue = 48,
  OpSpecConstantFalse = 49,
  OpSpecConstant = 50,
  OpDecorate = 71,
};

struct SpirVInstruction {
  /// The first holds the length and the opcode.
  std::span<uint32_t> words;

  uint16_t opcode() const { return words[0] & 0xffff; }
  void setOpcode(Opcode opcode) const { words[0] = words.size() << 16 | opcode; }
};

/// The module must be valid.
std::vector<SpirVInstruction> instructionsOf(std::span<uint32_t> module) {
  std::vector<SpirVInstruction> instructions;
  for (auto rest = module.subspan(kHeaderWords); !rest.empty(); rest = rest.subspan(rest[0] >> 16))
    instructions.push_back({rest.first(rest[0] >> 16)});
  return instructions;
}

Expected<std::vector<uint32_t>> wordsOf(const Bytes &content) {
  if (content.size() % sizeof(uint32_t) != 0 || content.size() < kHeaderWords * sizeof(uint32_t))
    return failure("the SPIR-V module is cut short");
  std::vector<uint32_t> words(content.size() / sizeof(uint32_t));
  std::memcpy(words.data(), content.data(), content.size());
  if (words[0] == byteswap(kMagic))
    transform(words, words.begin(), byteswap<uint32_t>);
  return words;
}

void setDefaultValue(SpirVInstruction constant, const Bytes &value) {
  if (constant.opcode() != OpSpecConstant) {
    constant.setOpcode(any_of(value, std::identity()) ? OpSpecConstantTrue : OpSpecConstantFalse);
    return;
  }
  const std::span literal = constant.words.subspan(3);
  std::ranges::fill(literal, 0);
  std::memcpy(literal.data(), value.data(), std::min(value.size(), literal.size_bytes()));
}

/// A valid module has its decorations before its constants.
void specialise(ArrayRef<SpirVInstruction> module, ArrayRef<SpecialisationConstant> constants) {
  std::map<uint32_t, const Bytes *> valueOfResult;
  for (const SpirVInstruction &instruction : module) {
    const std::span<uint32_t> words = instruction.words;
    if (instruction.opcode() == OpDecorate && words[2] == kSpecIdDecoration) {
      for (const SpecialisationConstant &constant : constants)
        if (constant.id == words[3])
          valueOfResult[words[1]] = &constant.value;
    } else if (is_contained({OpSpecConstantTrue, OpSpecConstantFalse, OpSpecConstant},
                            instruction.opcode())) {
      if (const auto value = valueOfResult.find(words[2]); value != valueOfResult.end())
        setDefaultValue(instruction, *value->second);
    }
  }
}

Expected<const SpirVReader &> loadReader() {
  void *library = dlopen(supportFile(kSpirVReaderFile).c_str(), RTLD_LAZY);
  const void *reader = library ? dlsym(library, "lanewiseSpirVReader") : nullptr;
  if (!reader)
    return failure(Twine("this build of Lanewise does not read SPIR-V: ") + dlerror());
  return *static_cast<const SpirVReader *>(reader);
}

} // namespace

Expected<std::unique_ptr<Module>> readSpirV(const SourceUnit &unit, LLVMContext &context) {
  Expected<const SpirVReader &> reader = loadReader();
  if (!reader)
    return reader.takeError();
  Expected<std::vector<uint32_t>> words = wordsOf(unit.content);
  if (!words)
    return words.takeError();
  std::string problem;
  if (!reader->validate(*words, problem))
    return failure("the SPIR-V module is not valid: " + StringRef(problem).rtrim());

  const std::vector<SpirVInstruction> instructions = instructionsOf(*words);
  if (none_of(instructions, [](const SpirVInstruction &instruction) {
        return instruction.opcode() == OpMemoryModel &&
               instruction.words[1] == kPhysical64Addressing;
      }))
    return failure("the SPIR-V module is not for 64-bit OpenCL: its addressing is not Physical64");
  specialise(instructions, unit.constants);

  std::unique_ptr<Module> module = reader->translate(*words, context, problem);
  if (!module)
    return failure("the SPIR-V module cannot be translated: " + problem);
  module->setDataLayout(module->getTargetTriple().computeDataLayout());
  if (Error error = verify(*module, "the SPIR-V module translates to invalid IR"))
    return error;
  return module;
}

} // namespace lanewise
