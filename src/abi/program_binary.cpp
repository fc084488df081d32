// Layout: the magic, one byte of format version, the contentDigest() of the rest, and then the
// encoded ProgramImage.
#include "abi/program_binary.h"

#include "abi/digest.h"
#include "abi/manifest_io.h"

#include <algorithm>

namespace lanewise {
namespace {

constexpr std::string_view kMagic = "LANEWISE";
constexpr uint8_t kFormatVersion = 1;
constexpr size_t kDigestBytes = 32;
constexpr size_t kHeaderBytes = kMagic.size() + 1 + kDigestBytes;

} // namespace

Bytes writeProgramBinary(const ProgramImage &program) {
  const Bytes payload = encode(program);
  const std::string digest = contentDigest(payload);
  Bytes bytes(kMagic.begin(), kMagic.end());
  bytes.push_back(kFormatVersion);
  bytes.insert(bytes.end(), digest.begin(), digest.end());
  bytes.insert(bytes.end(), payload.begin(), payload.end());
  return bytes;
}

std::optional<ProgramImage> readProgramBinary(std::span<const uint8_t> bytes,
                                              std::string &problem) {
  const auto refuse = [&](std::string reason) {
    problem = std::move(reason);
    return std::nullopt;
  };
  if (bytes.size() < kMagic.size() || !std::ranges::equal(bytes.first(kMagic.size()), kMagic))
    return refuse("this is not a Lanewise program binary");
  if (bytes.size() < kHeaderBytes)
    return refuse("the program binary is cut short");
  if (const uint8_t version = bytes[kMagic.size()]; version != kFormatVersion)
    return refuse("the program binary has format version " + std::to_string(version) +
                  ", which this release of Lanewise cannot read");
  const auto payload = bytes.subspan(kHeaderBytes);
  if (!std::ranges::equal(bytes.first(kHeaderBytes).last(kDigestBytes), contentDigest(payload)))
    return refuse("the program binary is damaged or cut short: its checksum does not match");
  if (auto program = decodeProgramImage(payload))
    return program;
  return refuse("the program binary is malformed, or needs a later release of Lanewise");
}

} // namespace lanewise
