#pragma once

#include "abi/digest.h"
#include "abi/messages.h"

namespace lanewise {

/// A program's bitcode and manifest, shared by all that is built from them.
struct ProgramCode {
  explicit ProgramCode(ProgramImage from)
      : image(std::move(from)), digest(contentDigest(image.bitcode)) {}

  ProgramImage image;
  std::string digest;
};

} // namespace lanewise
