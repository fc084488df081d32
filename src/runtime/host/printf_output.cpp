#include "runtime/host/printf_output.h"

#include "runtime/support/architecture.h"
#include "runtime/support/arithmetic.h"
#include "runtime/support/error.h"
#include "runtime/support/opencl.h"

#include <algorithm>
#include <bit>
#include <clocale>
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include <CL/cl_half.h>

namespace lanewise {
namespace {

using ByteSpan = std::span<const uint8_t>;

constexpr size_t kWordBytes = 4;
/// Of a width or a precision.
constexpr size_t kMaxDigits = 4;
constexpr std::string_view kDigits = "0123456789";

/// %[flags][width][.precision][vN][length]letter
struct Conversion {
  /// From the percent sign to the precision, which C's printf reads alike.
  std::string prefix;
  size_t elements = 1;
  /// As the length modifier gives it, or zero.
  size_t elementBytes = 0;
  char letter = 0;
};

std::string_view takeAll(std::string_view &text, std::string_view letters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(letters));
  text.remove_prefix(taken.size());
  return taken;
}

bool take(std::string_view &text, std::string_view prefix) {
  if (!text.starts_with(prefix))
    return false;
  text.remove_prefix(prefix.size());
  return true;
}

size_t takeLength(std::string_view &text) {
  if (take(text, "hh"))
    return 1;
  if (take(text, "hl"))
    return 4;
  if (take(text, "h"))
    return 2;
  return take(text, "ll") || take(text, "l") || take(text, "z") || take(text, "t") ? 8 : 0;
}

/// Reads what follows a percent sign.
std::optional<Conversion> takeConversion(std::string_view &text) {
  const char *start = text.data();
  takeAll(text, "-+ #0");
  if (takeAll(text, kDigits).size() > kMaxDigits ||
      (take(text, ".") && takeAll(text, kDigits).size() > kMaxDigits))
    return std::nullopt;
  Conversion conversion{.prefix = "%" + std::string(start, text.data())};
  if (take(text, "v")) {
    const std::string_view count = takeAll(text, kDigits);
    if (count != "2" && count != "3" && count != "4" && count != "8" && count != "16")
      return std::nullopt;
    conversion.elements = count == "16" ? 16 : count[0] - '0';
  }
  conversion.elementBytes = takeLength(text);
  if (text.empty() || std::string_view("diouxXfFeEgGaAcsp").find(text[0]) == std::string_view::npos)
    return std::nullopt;
  conversion.letter = text[0];
  text.remove_prefix(1);
  return conversion;
}

uint64_t loadUnsigned(ByteSpan bytes) {
  uint64_t value = 0;
  std::memcpy(&value, bytes.data(), std::min(bytes.size(), sizeof value));
  return value;
}

int64_t loadSigned(ByteSpan bytes) {
  const size_t unused = 64 - 8 * std::min(bytes.size(), sizeof(int64_t));
  return static_cast<int64_t>(loadUnsigned(bytes) << unused) >> unused;
}

double loadReal(ByteSpan bytes) {
  const uint64_t bits = loadUnsigned(bytes);
  if (bytes.size() == sizeof(cl_half))
    return cl_half_to_float(bits);
  if (bytes.size() == sizeof(float))
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return std::bit_cast<double>(bits);
}

struct Operand {
  ByteSpan bytes;
  /// What `%s` prints.
  const char *string = nullptr;
};

class Printer {
public:
  void print(std::string_view format, std::span<const Operand> operands) {
    size_t next = 0;
    for (size_t percent = format.find('%'); percent != std::string_view::npos;
         percent = format.find('%')) {
      text_ += format.substr(0, percent);
      format.remove_prefix(percent + 1);
      std::string_view rest = format;
      const auto conversion = takeConversion(rest);
      if (conversion && next < operands.size()) {
        printOperand(*conversion, operands[next++]);
        format = rest;
      } else {
        text_ += '%';
        take(format, "%");
      }
    }
    text_ += format;
  }

  std::string takeText() { return std::move(text_); }

private:
  void printOperand(const Conversion &conversion, const Operand &given) {
    if (conversion.letter == 's')
      return append(conversion.prefix + 's', given.string ? given.string : "(null)");
    const ByteSpan operand = given.bytes;
    size_t stride = operand.size();
    if (conversion.elements > 1) {
      // Three elements may or may not be stored as four.
      const bool isPadded = conversion.elements == 3 && operand.size() % 3 != 0;
      stride /= isPadded ? 4 : conversion.elements;
      if (conversion.elementBytes != 0)
        stride = std::min(stride, conversion.elementBytes);
    }
    for (size_t index = 0; stride != 0 && index < conversion.elements; ++index) {
      if (index != 0)
        text_ += ',';
      printElement(conversion, operand.subspan(index * stride, stride));
    }
  }

  void printElement(const Conversion &conversion, ByteSpan element) {
    const std::string &prefix = conversion.prefix;
    const size_t integerBytes = conversion.elementBytes != 0 ? conversion.elementBytes : kWordBytes;
    const ByteSpan integer = element.first(std::min(element.size(), integerBytes));
    switch (conversion.letter) {
    case 'd':
    case 'i':
      return append(prefix + "ld", loadSigned(integer));
    case 'o':
    case 'u':
    case 'x':
    case 'X':
      return append(prefix + 'l' + conversion.letter, loadUnsigned(integer));
    case 'c':
      return append(prefix + 'c', int{element[0]});
    case 'p':
      return append(prefix + 'p', std::bit_cast<void *>(loadUnsigned(element)));
    default:
      return append(prefix + conversion.letter, loadReal(element));
    }
  }

  template <typename Value> void append(const std::string &format, Value value) {
    const size_t start = text_.size();
    const size_t length = std::max(std::snprintf(nullptr, 0, format.c_str(), value), 0);
    text_.resize(start + length);
    std::snprintf(text_.data() + start, length + 1, format.c_str(), value);
  }

  std::string text_;
};

/// The host's locale may write a decimal comma, which is also what parts a vector's elements.
class ClassicLocale {
public:
  ClassicLocale() : classic_(newlocale(LC_ALL_MASK, "C", nullptr)), host_(uselocale(classic_)) {}
  ClassicLocale(const ClassicLocale &) = delete;
  ClassicLocale &operator=(const ClassicLocale &) = delete;
  ~ClassicLocale() {
    uselocale(host_);
    freelocale(classic_);
  }

private:
  locale_t classic_;
  locale_t host_;
};

const PrintfFormat *entryOf(std::span<const PrintfFormat> formats, ByteSpan idBytes) {
  const auto id = static_cast<uint32_t>(loadUnsigned(idBytes));
  const auto found = std::ranges::find(formats, id, &PrintfFormat::id);
  return found == formats.end() ? nullptr : &*found;
}

/// Returns false if `records` does not start with a whole record.
bool printRecord(Printer &printer, std::span<const PrintfFormat> formats, ByteSpan &records) {
  const PrintfFormat *format = records.size() < kWordBytes ? nullptr : entryOf(formats, records);
  if (!format)
    return false;
  records = records.subspan(kWordBytes);
  std::vector<Operand> operands;
  for (const uint32_t size : format->argumentSizes) {
    if (roundUp(size, kWordBytes) > records.size())
      return false;
    const PrintfFormat *string = entryOf(formats, records.first(size));
    operands.push_back({records.first(size), string ? string->text.c_str() : nullptr});
    records = records.subspan(roundUp(size, kWordBytes));
  }
  printer.print(format->text, operands);
  return true;
}

std::string formatCall(const char *format, const PrintOperand *described, std::va_list &values) {
  std::vector<uint64_t> words;
  for (const PrintOperand *operand = described; operand->bytes != 0; ++operand)
    for (size_t done = 0; done < operand->bytes; done += sizeof(uint64_t))
      words.push_back(va_arg(values, uint64_t));
  std::vector<Operand> operands;
  for (const uint64_t *word = words.data(); described->bytes != 0; ++described) {
    operands.push_back({{reinterpret_cast<const uint8_t *>(word), described->bytes},
                        described->isPointer ? std::bit_cast<const char *>(*word) : nullptr});
    word += divideUp(described->bytes, sizeof *word);
  }
  const ClassicLocale locale;
  Printer printer;
  printer.print(format, operands);
  return printer.takeText();
}

} // namespace

std::string formatPrintfRecords(std::span<const PrintfFormat> formats, ByteSpan records) {
  const ClassicLocale locale;
  Printer printer;
  while (printRecord(printer, formats, records)) {
  }
  return printer.takeText();
}

int32_t printFromKernel(const char *format, const PrintOperand *operands, ...) {
  const DefaultFloatEnvironment environment;
  std::va_list values;
  va_start(values, operands);
  bool isWritten = false;
  guarded([&] {
    require(format != nullptr, CL_INVALID_VALUE);
    const std::string text = formatCall(format, operands, values);
    // Through the host's stream, so that the text comes after what the host has printed.
    flockfile(stdout);
    isWritten =
        std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
    funlockfile(stdout);
  });
  va_end(values);
  return isWritten ? 0 : -1;
}

} // namespace lanewise
