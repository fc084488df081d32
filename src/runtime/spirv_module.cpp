#include "runtime/spirv_module.h"

#include <cstring>
#include <map>
#include <vector>

namespace lanewise {
namespace {

constexpr uint32_t kMagic = 0x07230203;
constexpr size_t kHeaderWords = 5;
constexpr uint32_t kSpecIdDecoration = 1;

enum Opcode : uint8_t {
  OpTypeBool = 20,
  OpTypeInt = 21,
  OpTypeFloat = 22,
  OpSpecConstantTrue = 48,
  OpSpecConstantFalse = 49,
  OpSpecConstant = 50,
  OpDecorate = 71,
};

/// Calls `visit` with each opcode and its operands. Returns false if the module is malformed.
template <typename Visit> bool forEachInstruction(std::span<const uint8_t> bytes, Visit visit) {
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  if (words.size() <= kHeaderWords || bytes.size() % sizeof(uint32_t) != 0)
    return false;
  std::memcpy(words.data(), bytes.data(), bytes.size());
  if (words[0] == __builtin_bswap32(kMagic))
    for (uint32_t &word : words)
      word = __builtin_bswap32(word);
  if (words[0] != kMagic)
    return false;
  for (auto rest = std::span(words).subspan(kHeaderWords); !rest.empty();) {
    const uint32_t length = rest[0] >> 16;
    if (length == 0 || length > rest.size())
      return false;
    visit(rest[0] & 0xffff, rest.subspan(1, length - 1));
    rest = rest.subspan(length);
  }
  return true;
}

} // namespace

bool looksLikeSpirV(std::span<const uint8_t> bytes) {
  return forEachInstruction(bytes, [](uint32_t, std::span<const uint32_t>) {});
}

std::optional<size_t> specialisationConstantBytes(std::span<const uint8_t> module, uint32_t id) {
  // Decorations come first in a module, and a type before its constants.
  std::optional<uint32_t> target;
  std::map<uint32_t, size_t> typeBytes;
  std::optional<size_t> bytes;
  forEachInstruction(module, [&](uint32_t opcode, std::span<const uint32_t> operands) {
    if (opcode == OpDecorate && operands.size() >= 3 && operands[1] == kSpecIdDecoration &&
        operands[2] == id)
      target = operands[0];
    else if (opcode == OpTypeBool && !operands.empty())
      typeBytes[operands[0]] = 1;
    else if ((opcode == OpTypeInt || opcode == OpTypeFloat) && operands.size() >= 2)
      typeBytes[operands[0]] = operands[1] / 8;
    else if (opcode >= OpSpecConstantTrue && opcode <= OpSpecConstant && operands.size() >= 2 &&
             operands[1] == target)
      bytes = typeBytes[operands[0]];
  });
  return bytes;
}

} // namespace lanewise
