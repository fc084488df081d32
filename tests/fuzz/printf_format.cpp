#include "runtime/host/printf_output.h"

#include <fuzzer/FuzzedDataProvider.h>

using namespace lanewise;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  FuzzedDataProvider input(data, size);
  std::vector<PrintfFormat> formats(2);
  for (uint32_t id = 0; id < formats.size(); ++id) {
    formats[id].id = id;
    formats[id].text = input.ConsumeRandomLengthString(64);
    formats[id].argumentSizes.resize(input.ConsumeIntegralInRange(0, 4));
    for (uint32_t &bytes : formats[id].argumentSizes)
      bytes = input.ConsumeIntegralInRange(0, 130);
  }
  std::vector<uint8_t> records(sizeof(uint32_t));
  const auto rest = input.ConsumeRemainingBytes<uint8_t>();
  records.insert(records.end(), rest.begin(), rest.end());
  formatPrintfRecords(formats, records);
  return 0;
}
