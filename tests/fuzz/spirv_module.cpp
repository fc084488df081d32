#include "abi/spirv_module.h"

using namespace lanewise;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (std::optional<SpirVModule> module = SpirVModule::read({data, size})) {
    module->specialisationConstantBytes(1);
    module->rewrite([](const SpirVInstruction &next, SpirVModule &out) {
      out.add(spv::OpString, {out.newId()}, next.text(1).substr(0, 100));
    });
  }
  return 0;
}
