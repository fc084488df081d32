#include "abi/program_binary.h"

#include "abi/digest.h"

#include <cstdlib>

using namespace lanewise;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const std::span input(data, size);
  std::string problem;
  readProgramBinary(input, problem);

  // No mutation finds a digest, so seal the input to reach what lies behind that check.
  const std::string header = "LANEWISE\x01" + contentDigest(input);
  Bytes sealed(header.begin(), header.end());
  sealed.insert(sealed.end(), input.begin(), input.end());
  if (const auto program = readProgramBinary(sealed, problem))
    if (!readProgramBinary(writeProgramBinary(*program), problem))
      std::abort();
  return 0;
}
