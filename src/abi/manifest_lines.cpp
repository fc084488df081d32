#include "abi/manifest_lines.h"

#include "abi/manifest_io.h"

#include <charconv>

namespace lanewise {
namespace {

constexpr std::string_view kMarker = "// lanewise.manifest ";
constexpr size_t kBytesPerLine = 512;
constexpr std::string_view kDigits = "0123456789abcdef";

} // namespace

std::string manifestToLines(const ProgramManifest &manifest) {
  const Bytes bytes = encode(manifest);
  std::string text;
  for (std::span rest(bytes); !rest.empty();) {
    const auto line = rest.first(std::min(rest.size(), kBytesPerLine));
    text += kMarker;
    for (const uint8_t byte : line)
      text += {kDigits[byte / 16], kDigits[byte % 16]};
    text += '\n';
    rest = rest.subspan(line.size());
  }
  return text;
}

std::optional<ProgramManifest> manifestFromLines(std::string_view text) {
  Bytes bytes;
  for (size_t start = 0; (start = text.find(kMarker)) != std::string_view::npos;) {
    text.remove_prefix(start + kMarker.size());
    for (uint8_t byte = 0; text.size() >= 2; text.remove_prefix(2)) {
      if (std::from_chars(text.data(), text.data() + 2, byte, 16).ptr != text.data() + 2)
        break;
      bytes.push_back(byte);
    }
  }
  return decodeManifest(bytes);
}

} // namespace lanewise
