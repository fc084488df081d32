#include "abi/spirv_module.h"

#include <cstring>
#include <map>

namespace lanewise {

std::string_view SpirVInstruction::text(size_t index) const {
  const auto rest = operands.subspan(std::min(index, operands.size()));
  const std::string_view padded(reinterpret_cast<const char *>(rest.data()), rest.size_bytes());
  return padded.substr(0, padded.find('\0'));
}

std::optional<SpirVModule> SpirVModule::read(std::span<const uint8_t> bytes) {
  SpirVModule module;
  std::vector<uint32_t> &words = module.words_;
  words.resize(bytes.size() / sizeof(uint32_t));
  if (words.size() <= kHeaderWords || bytes.size() % sizeof(uint32_t) != 0)
    return std::nullopt;
  std::memcpy(words.data(), bytes.data(), bytes.size());
  if (words[0] == __builtin_bswap32(spv::MagicNumber))
    for (uint32_t &word : words)
      word = __builtin_bswap32(word);
  if (words[0] != spv::MagicNumber)
    return std::nullopt;
  for (auto rest = module.words().subspan(kHeaderWords); !rest.empty();
       rest = rest.subspan(lengthOf(rest)))
    if (lengthOf(rest) == 0 || lengthOf(rest) > rest.size())
      return std::nullopt;
  return module;
}

void SpirVModule::add(const SpirVInstruction &instruction) {
  words_.push_back((instruction.operands.size() + 1) << spv::WordCountShift | instruction.opcode);
  words_.insert(words_.end(), instruction.operands.begin(), instruction.operands.end());
}

void SpirVModule::add(spv::Op opcode, std::vector<uint32_t> operands, std::string_view text) {
  if (const size_t first = operands.size(); !text.empty()) {
    operands.resize(first + text.size() / sizeof(uint32_t) + 1);
    std::memcpy(&operands[first], text.data(), text.size());
  }
  add({opcode, operands});
}

std::optional<size_t> SpirVModule::specialisationConstantBytes(uint32_t id) const {
  // Decorations come first in a module, and a type before its constants.
  std::optional<uint32_t> target;
  std::map<uint32_t, size_t> typeBytes;
  std::optional<size_t> bytes;
  forEach([&](const SpirVInstruction &next) {
    if (next.opcode == spv::OpDecorate && next[1] == spv::DecorationSpecId && next[2] == id)
      target = next[0];
    else if (next.opcode == spv::OpTypeBool)
      typeBytes[next[0]] = 1;
    else if (next.opcode == spv::OpTypeInt || next.opcode == spv::OpTypeFloat)
      typeBytes[next[0]] = next[1] / 8;
    else if (next.opcode >= spv::OpSpecConstantTrue && next.opcode <= spv::OpSpecConstant &&
             next[1] == target)
      bytes = typeBytes[next[0]];
  });
  return bytes;
}

} // namespace lanewise
