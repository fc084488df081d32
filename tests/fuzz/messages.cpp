#include "abi/messages.h"

#include <cstdlib>

using namespace lanewise;

namespace {

void checkRoundTrip(const Bytes &input, auto decode) {
  const auto message = decode(input);
  if (!message)
    return;
  const auto again = decode(encode(*message));
  if (!again || encode(*again) != encode(*message))
    std::abort();
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const Bytes input(data, data + size);
  checkRoundTrip(input, decodeRequest);
  checkRoundTrip(input, decodeReply);
  return 0;
}
