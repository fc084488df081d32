#include "compiler/frontend/read_spirv.h"

#include "abi/features.h"
#include "abi/spirv_module.h"
#include "compiler/frontend/spirv_repairs.h"
#include "compiler/kernel/program_variables.h"
#include "compiler/support/bitcode.h"
#include "compiler/support/failure.h"
#include "compiler/support/support_files.h"

#include <llvm/ADT/StringExtras.h>

#include <cstring>
#include <dlfcn.h>
#include <map>

using namespace llvm;

namespace lanewise {
namespace {

/// A valid module has its decorations before its constants.
void specialise(SpirVModule &module, ArrayRef<SpecialisationConstant> constants) {
  std::map<uint32_t, const Bytes *> valueOfResult;
  module.rewrite([&](const SpirVInstruction &next, SpirVModule &out) {
    if (next.opcode == spv::OpDecorate && next[1] == spv::DecorationSpecId)
      for (const SpecialisationConstant &constant : constants)
        if (constant.id == next[2])
          valueOfResult[next[0]] = &constant.value;
    if (next.opcode < spv::OpSpecConstantTrue || next.opcode > spv::OpSpecConstant ||
        !valueOfResult.contains(next[1]))
      return out.add(next);
    const Bytes &value = *valueOfResult[next[1]];
    if (next.opcode != spv::OpSpecConstant)
      return out.add(any_of(value, std::identity()) ? spv::OpSpecConstantTrue
                                                    : spv::OpSpecConstantFalse,
                     {next[0], next[1]});
    std::vector<uint32_t> operands{next[0], next[1]};
    operands.resize(next.operands.size());
    const std::span literal = std::span(operands).subspan(2);
    std::memcpy(literal.data(), value.data(), std::min(value.size(), literal.size_bytes()));
    out.add(next.opcode, operands);
  });
}

bool isPhysical64(const SpirVModule &module) {
  bool found = false;
  module.forEach([&](const SpirVInstruction &next) {
    found |= next.opcode == spv::OpMemoryModel && next[0] == spv::AddressingModelPhysical64;
  });
  return found;
}

Expected<const SpirVReader &> loadReader() {
  void *library = dlopen(supportFile(kSpirVReaderFile).c_str(), RTLD_LAZY);
  const void *reader = library ? dlsym(library, "lanewiseSpirVReader") : nullptr;
  if (!reader)
    return failure(Twine("this build of Lanewise does not read SPIR-V: ") + dlerror());
  return *static_cast<const SpirVReader *>(reader);
}

} // namespace

Error validateSpirV(StringRef binary) {
  Expected<const SpirVReader &> reader = loadReader();
  if (!reader) {
    consumeError(reader.takeError());
    return Error::success();
  }
  std::string problem;
  if (reader->validate(SpirVModule::read(arrayRefFromStringRef(binary)).value().words(), problem))
    return Error::success();
  return failure("internal fault: the SPIR-V for this program is not valid: " +
                 StringRef(problem).rtrim());
}

Expected<std::unique_ptr<Module>> readSpirV(const SourceUnit &unit, LLVMContext &context) {
  Expected<const SpirVReader &> reader = loadReader();
  if (!reader)
    return reader.takeError();
  std::optional<SpirVModule> spirv = SpirVModule::read(unit.content);
  if (!spirv)
    return failure("the SPIR-V module is not valid: it is damaged or cut short");
  const auto hostNames = takeHostNames(*spirv);
  std::string problem;
  if (!reader->validate(spirv->words(), problem)) {
    repairSpirV(*spirv);
    if (!reader->validate(spirv->words(), problem))
      return failure("the SPIR-V module is not valid: " + StringRef(problem).rtrim());
  }
  if (!isPhysical64(*spirv))
    return failure("the SPIR-V module is not for 64-bit OpenCL: its addressing is not Physical64");
  specialise(*spirv, unit.constants);

  std::unique_ptr<Module> module = reader->translate(spirv->words(), context, problem);
  if (!module)
    return failure("the SPIR-V module cannot be translated: " + problem);
  module->setDataLayout(module->getTargetTriple().computeDataLayout());
  for (const auto &[symbol, hostName] : hostNames)
    if (GlobalVariable *variable = module->getNamedGlobal(symbol)) {
      variable->addAttribute(kHostNameAttribute, hostName);
      variable->setConstant(false);
    }
  if (Error error = verify(*module, "the SPIR-V module translates to invalid IR"))
    return error;
  return module;
}

} // namespace lanewise
