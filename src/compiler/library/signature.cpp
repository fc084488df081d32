#include "compiler/library/signature.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DerivedTypes.h>
#include <llvm/Support/Regex.h>

#include <array>
#include <cstdlib>
#include <memory>

using namespace llvm;

namespace lanewise {
namespace {

constexpr auto kScalarTypes = std::to_array<ScalarType>({
    {"char", "char", "c", 8, false, true},
    {"char", "signed char", "c", 8, false, true},
    {"uchar", "unsigned char", "h", 8, false, false},
    {"short", "short", "s", 16, false, true},
    {"ushort", "unsigned short", "t", 16, false, false},
    {"int", "int", "i", 32, false, true},
    {"uint", "unsigned int", "j", 32, false, false},
    {"long", "long", "l", 64, false, true},
    {"ulong", "unsigned long", "m", 64, false, false},
    {"half", "half", "DF16_", 16, true, true},
    {"float", "float", "f", 32, true, true},
    {"double", "double", "d", 64, true, true},
});

std::string adopt(char *allocated) {
  const std::unique_ptr<char, decltype(&std::free)> owner(allocated, std::free);
  return allocated ? allocated : "";
}

/// Reads, for example, "unsigned int vector[4] const AS1*".
ParameterType parseParameter(StringRef spelling) {
  ParameterType type{.spelling = spelling.str(), .isPointer = spelling.ends_with("*")};
  for (const ScalarType &scalar : kScalarTypes) {
    StringRef rest = spelling;
    if (!rest.consume_front(scalar.demangled) ||
        (!rest.empty() && !StringRef(" *").contains(rest[0])))
      continue;
    type.scalar = &scalar;
    if (rest.consume_front(" vector["))
      rest.consumeInteger(10, type.width);
  }
  return type;
}

} // namespace

Type *ScalarType::in(LLVMContext &context) const {
  if (!isFloat)
    return Type::getIntNTy(context, bits);
  if (bits == 16)
    return Type::getHalfTy(context);
  return bits == 32 ? Type::getFloatTy(context) : Type::getDoubleTy(context);
}

const ScalarType *findScalarType(StringRef name) {
  const auto *found = std::ranges::find(kScalarTypes, name, &ScalarType::name);
  return found == kScalarTypes.end() ? nullptr : found;
}

std::optional<Signature> parseSignature(StringRef symbol) {
  // After a private pointer, clang numbers substitutions differently from the demangler. Only the
  // second memory order of a compare-exchange refers back past one.
  static const Regex repeatedOrder("(12memory_order)S[0-9A-Z]*_");
  const std::string repaired = repeatedOrder.sub("\\1\\1", symbol);
  ItaniumPartialDemangler demangler;
  if (!symbol.starts_with("_Z") || demangler.partialDemangle(repaired.c_str()) ||
      !demangler.isFunction())
    return std::nullopt;

  Signature signature{.name = adopt(demangler.getFunctionName(nullptr, nullptr))};
  const std::string list = adopt(demangler.getFunctionParameters(nullptr, nullptr));
  SmallVector<StringRef> spellings;
  StringRef(list).trim("()").split(spellings, ", ", -1, /*KeepEmpty=*/false);
  for (StringRef spelling : spellings)
    signature.parameters.push_back(parseParameter(spelling));
  return signature;
}

} // namespace lanewise
