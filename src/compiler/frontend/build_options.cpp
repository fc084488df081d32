#include "compiler/frontend/build_options.h"

#include "abi/schema.h"
#include "compiler/support/failure.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Takes one word off the front of `text`.
Expected<std::string> takeWord(StringRef &text) {
  std::string word;
  char openQuote = 0;
  for (; !text.empty() && (openQuote != 0 || !isSpace(text.front())); text = text.drop_front()) {
    const char next = text.front();
    if (next == '\\' && text.size() > 1 && is_contained({'"', ' '}, text[1])) {
      text = text.drop_front();
      word += text.front();
    } else if (openQuote != 0 && next == openQuote) {
      openQuote = 0;
    } else if (openQuote == 0 &&
               (next == '"' || (next == '\'' && (word.empty() || word == "-I")))) {
      // Elsewhere a single quote belongs to a character literal, as in -DSEPARATOR=','.
      openQuote = next;
    } else {
      word += next;
    }
  }
  if (openQuote != 0)
    return failure("a quote in the build options is not closed");
  return word;
}

Expected<std::vector<std::string>> splitIntoWords(StringRef text) {
  std::vector<std::string> words;
  text = text.take_until([](char next) { return next == 0; });
  while (!(text = text.ltrim()).empty()) {
    Expected<std::string> word = takeWord(text);
    if (!word)
      return word.takeError();
    if (!word->empty())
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
  return is_contained({"-cl-kernel-arg-info", "-cl-no-subgroup-ifp", "-enable-link-options", "-O",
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
                                .Default(0);
  if (options.languageVersion == 0)
    return failure("-cl-std=" + name + " is not one of CL1.0, CL1.1, CL1.2, CL2.0 and CL3.0");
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

} // namespace

Expected<BuildOptions> parseBuildOptions(StringRef text) {
  Expected<std::vector<std::string>> words = splitIntoWords(text);
  if (!words)
    return words.takeError();

  BuildOptions options;
  for (auto next = words->begin(); next != words->end();) {
    const StringRef word = *next++;
    if (is_contained({"-D", "-U", "-I", "-include", "-s"}, word)) {
      if (next == words->end())
        return failure("the build option " + word + " lacks its value");
      if (word == "-s")
        options.sourcePath = *next++;
      else
        append_values(options.clangArguments, word.str(), *next++);
    } else if (is_contained({"-D", "-U", "-I"}, word.take_front(2))) {
      append_values(options.clangArguments, word.take_front(2).str(), word.drop_front(2).str());
    } else if (Error error = parseFlag(word, options)) {
      return error;
    }
  }
  if (is_contained(*words, "-enable-link-options") && !options.createLibrary)
    return failure("-enable-link-options needs -create-library");
  return options;
}

} // namespace lanewise
