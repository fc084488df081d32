#include "runtime/spirv_module.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (lanewise::looksLikeSpirV({data, size}))
    lanewise::specialisationConstantBytes({data, size}, 1);
  return 0;
}
