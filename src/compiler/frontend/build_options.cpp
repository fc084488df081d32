#include "compiler/frontend/build_options.h"

#include "abi/schema.h"
#include "compiler/support/failure.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace lanewise {
namespace {

bool takesPath(StringRef option) { return is_contained({"-I", "-include", "-s"}, option); }

/// `start` is as much of a word as has been read.
bool isPath(StringRef previousWord, StringRef start) {
  const StringRef macroValue = start.split('=').second;
  return takesPath(previousWord) || start.starts_with("-I") ||
         (macroValue.size() > 1 && isAlpha(macroValue[0]) && macroValue[1] == ':');
}

/// Whether the backslash before `rest` escapes its first character. One that ends a Windows folder
/// does not, as in -I "C:\kernels\" or -I C:\kernels\ -DN=4.
bool escapes(StringRef rest, char openQuote, bool inPath) {
  if (rest.consume_front("\""))
    return openQuote != '"' || !(rest.empty() || (inPath && isSpace(rest.front())));
  if (!rest.starts_with(' '))
    return false;
  rest = rest.ltrim();
  const bool endsWord = rest.empty() || (rest.size() > 1 && rest[0] == '-' && isAlpha(rest[1]));
  return openQuote != 0 || !inPath || !endsWord;
}

/// Takes one word off the front of `text`.
Expected<std::string> takeWord(StringRef &text, StringRef previousWord) {
  std::string word;
  char openQuote = 0;
  for (; !text.empty() && (openQuote != 0 || !isSpace(text.front())); text = text.drop_front()) {
    const char next = text.front();
    if (next == '\\' && escapes(text.drop_front(), openQuote, isPath(previousWord, word))) {
      text = text.drop_front();
      word += text.front();
    } else if (openQuote != 0 && next == openQuote) {
      openQuote = 0;
    } else if (openQuote == 0 &&
               (next == '"' || (next == '\'' && is_contained({"", "-I", "-D", "-U"}, word)))) {
      // Elsewhere a single quote belongs to a character literal, as in -DSEPARATOR=','.
      openQuote = next;
    } else if (openQuote == 0 && word.ends_with('=') &&
               (text.starts_with("' '") || text.starts_with("'\"'"))) {
      word += text.take_front(3);
      text = text.drop_front(2);
    } else {
      word += next;
    }
  }
  if (openQuote != 0)
    return failure("a quote in the build options is not closed");
  return word;
}

/// A pair of quotes with nothing between gives an empty word.
Expected<std::vector<std::string>> splitIntoWords(StringRef text) {
  std::vector<std::string> words;
  text = text.take_until([](char next) { return next == 0; });
  while (!(text = text.ltrim()).empty()) {
    Expected<std::string> word = takeWord(text, words.empty() ? StringRef() : words.back());
    if (!word)
      return word.takeError();
    words.push_back(std::move(*word));
  }
  return words;
}

bool isClangOption(StringRef word) {
  return word.starts_with("-W") ||
         is_contained({"-w", "-cl-single-precision-constant", "-cl-mad-enable",
                       "-cl-fp32-correctly-rounded-divide-sqrt", "-cl-no-signed-zeros",
                       "-cl-finite-math-only", "-cl-uniform-work-group-size"},
                      word);
}

/// Options that ask for what we do anyway, or allow what we have no use for.
bool hasNoEffect(StringRef word) {
  return word.empty() || word.starts_with("-spir-std=") ||
         is_contained({"-cl-kernel-arg-info", "-cl-no-subgroup-ifp", "-enable-link-options", "-O",
                       "-O1", "-O2", "-O3", "-O4", "-O5"},
                      word);
}

bool isOtherVendorsOption(StringRef word) {
  return any_of(std::array{"-cl-nv-", "-nv-", "-cl-intel-", "-fbin-", "-fno-bin-"},
                [&](StringRef prefix) { return word.starts_with(prefix); });
}

template <typename Enum> bool parseEnumerator(StringRef name, Enum &value) {
  constexpr auto names = schema::names(Enum{});
  const auto *found = find(names, name);
  if (found != names.end())
    value = static_cast<Enum>(found - names.begin());
  return found != names.end();
}

/// Reads NAME=VALUE, NAME-f32=VALUE or NAME-f64=VALUE into `field` of one precision or both.
template <typename Enum>
bool parseModeOption(StringRef word, StringRef name, Enum PrecisionMode::*field, FloatMode &mode) {
  if (!word.consume_front(name))
    return false;
  const auto [precision, value] = word.split('=');
  if (precision.empty())
    return parseEnumerator(value, mode.f32.*field) && parseEnumerator(value, mode.f64.*field);
  return (precision == "-f32" && parseEnumerator(value, mode.f32.*field)) ||
         (precision == "-f64" && parseEnumerator(value, mode.f64.*field));
}

Error parseLanguageVersion(StringRef name, BuildOptions &options) {
  options.languageVersion = StringSwitch<unsigned>(name)
                                .CaseLower("cl1.0", 100)
                                .CaseLower("cl1.1", 110)
                                .CaseLower("cl1.2", 120)
                                .CaseLower("cl2.0", 200)
                                .CaseLower("cl3.0", 300)
                                .CaseLower("cl3.1", 310)
                                .CasesLower({"clc++", "clc++1.0"}, 200)
                                .CaseLower("clc++2021", 300)
                                .Default(0);
  options.isCxx = name.contains('+');
  if (options.languageVersion == 0)
    return failure("-cl-std=" + name +
                   " is not one of CL1.0, CL1.1, CL1.2, CL2.0, CL3.0, CL3.1, CLC++ and CLC++2021");
  return Error::success();
}

Error parseFlag(StringRef word, BuildOptions &options) {
  if (word.consume_front("-cl-std="))
    return parseLanguageVersion(word, options);

  if (word == "-cl-fast-relaxed-math" || word == "-cl-unsafe-math-optimizations") {
    options.relaxedMath = true;
    options.clangArguments.emplace_back(word);
  } else if (isClangOption(word)) {
    options.clangArguments.emplace_back(word);
  } else if (word == "-cl-denorms-are-zero") {
    options.denormsAreZero = true;
    options.floatMode.f32.denormals = Denormals::Flush;
  } else if (word == "-cl-strict-aliasing") {
    options.strictAliasing = true;
  } else if (word == "-cl-opt-disable" || word == "-O0") {
    options.optimise = false;
  } else if (word == "-g") {
    options.debugInfo = true;
  } else if (word == "-gline-tables-only") {
    options.lineTables = true;
  } else if (word == "-create-library") {
    options.createLibrary = true;
  } else if (isOtherVendorsOption(word)) {
    options.ignored.emplace_back(word);
  } else if (!hasNoEffect(word) &&
             !parseModeOption(word, "-lanewise-round", &PrecisionMode::rounding,
                              options.floatMode) &&
             !parseModeOption(word, "-lanewise-denormals", &PrecisionMode::denormals,
                              options.floatMode)) {
    return failure("unknown build option '" + word + "'");
  }
  return Error::success();
}

/// The call that made the program has said what it holds, so -x can only agree or be ignored.
Error parseLanguage(StringRef name, BuildOptions &options) {
  if (is_contained({"c", "c++", "clc++", "clcpp"}, name.lower()))
    options.ignored.push_back("-x " + name.str());
  else if (!is_contained({"cl", "clc", "spir", "spirv", "spir-v", "ir", "none"}, name.lower()))
    return failure("-x " + name + " is not one of cl, spir and spirv");
  return Error::success();
}

Error parseValue(StringRef option, StringRef value, BuildOptions &options) {
  if (option == "-x")
    return parseLanguage(value, options);
  if (option == "-s") {
    options.sourcePath = value;
  } else if (!value.empty()) {
    append_values(options.clangArguments, option.str(), value.str());
    if (option == "-I" && value.contains('\\'))
      append_values(options.clangArguments, "-I",
                    sys::path::convert_to_slash(value, sys::path::Style::windows));
  }
  return Error::success();
}

} // namespace

Expected<BuildOptions> parseBuildOptions(StringRef text) {
  Expected<std::vector<std::string>> words = splitIntoWords(text);
  if (!words)
    return words.takeError();

  BuildOptions options;
  for (auto next = words->begin(); next != words->end();) {
    const StringRef word = *next++;
    const bool isJoinable = is_contained({"-D", "-U", "-I", "-x"}, word.take_front(2));
    const bool takesNext = takesPath(word) || (isJoinable && word.size() == 2);
    if (takesNext && next == words->end())
      return failure("the build option " + word + " lacks its value");
    if (Error error = takesNext    ? parseValue(word, *next++, options)
                      : isJoinable ? parseValue(word.take_front(2), word.drop_front(2), options)
                                   : parseFlag(word, options))
      return error;
  }
  if (is_contained(*words, "-enable-link-options") && !options.createLibrary)
    return failure("-enable-link-options needs -create-library");
  return options;
}

} // namespace lanewise
