#include "compiler/spirv/spirv_binary.h"

#include "abi/manifest_lines.h"
#include "compiler/spirv/operations.h"
#include "compiler/support/failure.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringExtras.h>

#include <spirv/unified1/OpenCL.std.h>

using namespace llvm;

namespace lanewise {

void removeExtension(SpirVModule &module, std::string_view name) {
  module.rewrite([&](const SpirVInstruction &next, SpirVModule &out) {
    if (next.opcode != spv::OpExtension || next.text(0) != name)
      out.add(next);
  });
}

void replaceStandIns(SpirVModule &module) {
  DenseMap<uint32_t, StringRef> standIns;
  DenseSet<uint32_t> alignedLoads;
  module.forEach([&](const SpirVInstruction &next) {
    if (next.opcode == spv::OpFunctionCall && standIns.lookup(next[2]) == kAlignedHalvesStandIn)
      alignedLoads.insert(next[3]);
    if (next.opcode == spv::OpDecorate && next[1] == spv::DecorationLinkageAttributes)
      for (const StringRef name : {kImageOrderStandIn, kImageFormatStandIn, kAlignedHalvesStandIn})
        if (next.operands.back() == spv::LinkageTypeImport &&
            StringRef(next.text(2)).contains(name))
          standIns[next[0]] = name;
  });
  bool isInStandIn = false;
  module.rewrite([&](const SpirVInstruction &next, SpirVModule &out) {
    if (next.opcode == spv::OpFunction)
      isInStandIn = standIns.contains(next[1]);
    const StringRef called = next.opcode == spv::OpFunctionCall ? standIns.lookup(next[2]) : "";
    const bool describesOne =
        is_contained({spv::OpName, spv::OpDecorate}, next.opcode) && standIns.contains(next[0]);
    if (next.opcode == spv::OpExtInst && alignedLoads.contains(next[1]))
      out.add(spv::OpExtInst,
              {next[0], next[1], next[2], OpenCLLIB::Vloada_halfn, next[4], next[5], next[6]});
    else if (called == kAlignedHalvesStandIn)
      out.add(spv::OpCopyObject, {next[0], next[1], next[3]});
    else if (!called.empty())
      out.add(called == kImageOrderStandIn ? spv::OpImageQueryOrder : spv::OpImageQueryFormat,
              {next[0], next[1], next[3]});
    else if (!isInStandIn && !describesOne)
      out.add(next);
  });
}

std::string firstImportedFunction(const SpirVModule &module) {
  DenseMap<uint32_t, std::string_view> imports;
  std::string_view found;
  module.forEach([&](const SpirVInstruction &next) {
    if (next.opcode == spv::OpDecorate && next[1] == spv::DecorationLinkageAttributes &&
        next.operands.back() == spv::LinkageTypeImport)
      imports[next[0]] = next.text(2);
    else if (next.opcode == spv::OpFunction && found.empty())
      found = imports.lookup(next[1]);
  });
  return std::string(found);
}

void useStrictForms(SpirVModule &module) {
  uint32_t wordType = 0, textType = 0;
  DenseSet<uint32_t> variables;
  module.rewrite([&](const SpirVInstruction &next, SpirVModule &out) {
    if (next.opcode == spv::OpConstantNull && next[0] == wordType)
      return out.add(spv::OpConstant, {wordType, next[1], 0});
    std::vector operands(next.operands.begin(), next.operands.end());
    // The back end gives a null event a value.
    if (next.opcode == spv::OpConstantNull)
      operands.resize(2);
    // OpenCL.std is the only set of extended instructions that we import.
    if (next.opcode == spv::OpExtInst && next[3] == OpenCLLIB::Printf &&
        variables.contains(next[4]))
      out.add(spv::OpBitcast, {textType, operands[4] = out.newId(), next[4]});
    out.add(next.opcode, operands);
    if (next.opcode == spv::OpVariable)
      variables.insert(next[1]);
    if (next.opcode == spv::OpTypeInt && next[1] == 32)
      wordType = next[0];
    if (next.opcode == spv::OpTypeInt && next[1] == 8)
      out.add(spv::OpTypePointer,
              {textType = out.newId(), spv::StorageClassUniformConstant, next[0]});
  });
}

void addManifestStrings(SpirVModule &module, const ProgramManifest &manifest) {
  std::string lines = manifestToLines(manifest);
  module.rewrite([&](const SpirVInstruction &next, SpirVModule &out) {
    // Strings belong at the start of the debug section.
    if (!lines.empty() && !is_contained({spv::OpCapability, spv::OpExtension, spv::OpExtInstImport,
                                         spv::OpMemoryModel, spv::OpEntryPoint,
                                         spv::OpExecutionMode, spv::OpExecutionModeId},
                                        next.opcode)) {
      for (const StringRef line : split(StringRef(lines).rtrim(), '\n'))
        out.add(spv::OpString, {out.newId()}, line);
      lines.clear();
    }
    out.add(next);
  });
}

Expected<ProgramManifest> inspectSpirVBinary(StringRef binary) {
  const std::optional<SpirVModule> module = SpirVModule::read(arrayRefFromStringRef(binary));
  if (!module)
    return failure("the SPIR-V module is damaged");
  std::string strings;
  module->forEach([&](const SpirVInstruction &next) {
    if (next.opcode == spv::OpString)
      strings.append(next.text(1)).append("\n");
  });
  if (std::optional<ProgramManifest> manifest = manifestFromLines(strings))
    return std::move(*manifest);
  return failure("the SPIR-V module holds no Lanewise manifest");
}

} // namespace lanewise
