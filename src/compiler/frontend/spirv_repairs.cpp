#include "compiler/frontend/spirv_repairs.h"

#include <llvm/ADT/STLExtras.h>

#include <map>
#include <set>

using namespace llvm;

namespace lanewise {
namespace {

// Of SPV_INTEL_global_variable_decorations, and of the two extensions that replace it.
constexpr std::array<uint32_t, 3> kVariableCapabilities{6146, 6187, 6189};
constexpr std::array<uint32_t, 2> kHostAccessDecorations{6147, 6188};
constexpr std::array<uint32_t, 5> kOtherVariableDecorations{6148, 6149, 6150, 6190, 6191};

/// From this version on, an entry point lists all the global variables that it uses.
constexpr uint32_t kListsAllVariables = 0x10400;
constexpr size_t kMostOperands = 0xfffe;

using Block = std::vector<SpirVInstruction>;

std::vector<uint32_t> successorsOf(const Block &block, const std::map<uint32_t, size_t> &labels) {
  std::vector<uint32_t> targets;
  for (const SpirVInstruction &next : block) {
    if (next.opcode == spv::OpBranch) {
      targets = {next[0]};
    } else if (next.opcode == spv::OpBranchConditional) {
      targets = {next[1], next[2]};
    } else if (next.opcode == spv::OpSwitch) {
      // Between labels stands a literal of one word or of two.
      for (const size_t step : {2, 3}) {
        targets.clear();
        for (size_t index = 1; index < next.operands.size(); index += step)
          targets.push_back(next[index]);
        if (all_of(targets, [&](uint32_t label) { return labels.contains(label); }))
          break;
      }
    }
  }
  return targets;
}

/// Each block comes after one that leads to it, and so after its dominators. Those that nothing
/// reaches come last.
void addInOrder(const std::vector<Block> &blocks, SpirVModule &out) {
  std::map<uint32_t, size_t> labels;
  for (const auto [index, block] : enumerate(blocks))
    labels[block.front()[0]] = index;
  std::vector<bool> isAdded(blocks.size());
  for (size_t root = 0; root < blocks.size(); ++root) {
    for (std::set<size_t> ready{root}; !ready.empty();) {
      const size_t index = ready.extract(ready.begin()).value();
      if (isAdded[index])
        continue;
      isAdded[index] = true;
      for (const SpirVInstruction &instruction : blocks[index])
        out.add(instruction);
      for (const uint32_t label : successorsOf(blocks[index], labels))
        if (const auto found = labels.find(label); found != labels.end())
          ready.insert(found->second);
    }
  }
}

void orderBlocks(SpirVModule &module) {
  std::vector<Block> blocks;
  module.rewrite([&](const SpirVInstruction &next, SpirVModule &out) {
    if (next.opcode == spv::OpLabel)
      blocks.emplace_back();
    else if (next.opcode == spv::OpFunctionEnd)
      addInOrder(std::exchange(blocks, {}), out);
    if (blocks.empty())
      out.add(next);
    else if (next.opcode != spv::OpSelectionMerge && next.opcode != spv::OpLoopMerge)
      blocks.back().push_back(next);
  });
}

void listAllVariables(SpirVModule &module) {
  std::vector<uint32_t> variables;
  const bool listsAll = module.version() >= kListsAllVariables;
  module.forEach([&](const SpirVInstruction &next) {
    if (next.opcode == spv::OpVariable &&
        (listsAll ? next[2] != spv::StorageClassFunction : next[2] == spv::StorageClassInput))
      variables.push_back(next[1]);
  });
  module.rewrite([&](const SpirVInstruction &next, SpirVModule &out) {
    const size_t head =
        next.opcode == spv::OpEntryPoint ? 3 + next.text(2).size() / sizeof(uint32_t) : SIZE_MAX;
    if (head > next.operands.size() || head + variables.size() > kMostOperands)
      return out.add(next);
    std::vector<uint32_t> operands(next.operands.data(), next.operands.data() + head);
    append_range(operands, variables);
    out.add(next.opcode, std::move(operands));
  });
}

} // namespace

void repairSpirV(SpirVModule &module) {
  orderBlocks(module);
  listAllVariables(module);
}

std::vector<std::pair<std::string, std::string>> takeHostNames(SpirVModule &module) {
  std::map<uint32_t, std::string> symbols;
  std::map<uint32_t, std::string> hostNames;
  module.rewrite([&](const SpirVInstruction &next, SpirVModule &out) {
    const bool decorates = next.opcode == spv::OpDecorate || next.opcode == spv::OpDecorateString;
    if (next.opcode == spv::OpName)
      symbols[next[0]] = next.text(1);
    else if (decorates && next[1] == spv::DecorationLinkageAttributes)
      symbols[next[0]] = next.text(2);
    if (decorates && is_contained(kHostAccessDecorations, next[1]))
      hostNames[next[0]] = next.text(3);
    else if (!(decorates && is_contained(kOtherVariableDecorations, next[1])) &&
             !(next.opcode == spv::OpCapability && is_contained(kVariableCapabilities, next[0])))
      out.add(next);
  });
  std::vector<std::pair<std::string, std::string>> names;
  for (auto &[id, name] : hostNames)
    names.emplace_back(symbols[id], std::move(name));
  return names;
}

} // namespace lanewise
