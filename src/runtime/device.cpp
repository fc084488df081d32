#include "runtime/device.h"

#include "abi/features.h"
#include "runtime/build/installation.h"

#include <unistd.h>

namespace lanewise {

Platform &Platform::instance() {
  // The loader may have been given a relative path, and the host may yet change folder.
  supportDirectory();
  static Platform &platform = *new Platform;
  return platform;
}

bool readsSpirV() {
  static const bool isPresent =
      access((supportDirectory() + "/" + kSpirVReaderFile).c_str(), R_OK) == 0;
  return isPresent;
}

} // namespace lanewise
