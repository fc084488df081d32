// A SPIR-V module as a list of instructions, for all that read or rewrite one.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <spirv/unified1/spirv.hpp>

namespace lanewise {

struct SpirVInstruction {
  spv::Op opcode;
  std::span<const uint32_t> operands;

  /// Zero past the end, so that an invalid module is safe to look at.
  uint32_t operator[](size_t index) const { return index < operands.size() ? operands[index] : 0; }
  /// The string that starts at this operand.
  std::string_view text(size_t index) const;
};

class SpirVModule {
public:
  /// Empty unless `bytes` has SPIR-V's header and is a whole number of instructions.
  static std::optional<SpirVModule> read(std::span<const uint8_t> bytes);

  std::span<const uint32_t> words() const { return words_; }
  /// 0x10400 for 1.4.
  uint32_t version() const { return words_[1]; }

  template <typename Visit> void forEach(const Visit &visit) const {
    for (auto rest = words().subspan(kHeaderWords); !rest.empty();
         rest = rest.subspan(lengthOf(rest)))
      visit(SpirVInstruction{static_cast<spv::Op>(rest[0] & spv::OpCodeMask),
                             rest.subspan(1, lengthOf(rest) - 1)});
  }

  /// Calls `visit` with each instruction and a new module, to which it adds what is to replace
  /// that.
  template <typename Visit> void rewrite(const Visit &visit) {
    SpirVModule next;
    next.words_.assign(words_.begin(), words_.begin() + kHeaderWords);
    forEach([&](const SpirVInstruction &instruction) { visit(instruction, next); });
    *this = std::move(next);
  }

  void add(const SpirVInstruction &instruction);
  void add(spv::Op opcode, std::vector<uint32_t> operands, std::string_view text = {});
  uint32_t newId() { return words_[kIdBoundWord]++; }

  /// The size of the specialisation constant with this id, if the module has one.
  std::optional<size_t> specialisationConstantBytes(uint32_t id) const;

private:
  static constexpr size_t kIdBoundWord = 3;
  static constexpr size_t kHeaderWords = 5;

  static size_t lengthOf(std::span<const uint32_t> rest) { return rest[0] >> spv::WordCountShift; }

  std::vector<uint32_t> words_;
};

} // namespace lanewise
