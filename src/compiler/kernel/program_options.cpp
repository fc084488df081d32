#include "compiler/kernel/program_options.h"

#include "abi/schema.h"

using namespace llvm;

namespace lanewise {
namespace {

/// Saved programs hold these attribute names. An option at its default has no attribute.
void forEachOption(ProgramOptions &options, auto visit) {
  visit("lanewise-round-f32", options.floatMode.f32.rounding, Rounding::Nearest);
  visit("lanewise-round-f64", options.floatMode.f64.rounding, Rounding::Nearest);
  visit("lanewise-denormals-f32", options.floatMode.f32.denormals, Denormals::Keep);
  visit("lanewise-denormals-f64", options.floatMode.f64.denormals, Denormals::Keep);
  visit("lanewise-relaxed-math", options.relaxedMath, false);
  visit("lanewise-debug-info", options.keepsDebugInfo, false);
  visit("lanewise-for-debugger", options.forDebugger, false);
}

constexpr auto valueNames(bool) { return std::array{"false", "true"}; }
constexpr auto valueNames(auto value) { return schema::names(value); }

DenormalMode denormalMode(Denormals denormals) {
  const auto kind = [&](Denormals flushing) {
    return denormals == Denormals::Flush || denormals == flushing ? DenormalMode::PreserveSign
                                                                  : DenormalMode::IEEE;
  };
  return {kind(Denormals::FlushResults), kind(Denormals::FlushOperands)};
}

} // namespace

void recordProgramOptions(Module &module, const ProgramOptions &options) {
  AttrBuilder attributes(module.getContext());
  ProgramOptions recorded = options;
  forEachOption(recorded, [&](StringRef name, auto value, auto usual) {
    if (value != usual)
      attributes.addAttribute(name, valueNames(value)[static_cast<size_t>(value)]);
  });
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    function.addFnAttrs(attributes);
    if (options.floatMode != FloatMode{})
      setDenormalAttributes(function, options.floatMode);
  }
}

ProgramOptions programOptionsOf(const Function &function) {
  ProgramOptions options;
  forEachOption(options, [&]<typename T>(StringRef name, T &value, T) {
    constexpr auto names = valueNames(T{});
    const auto *found = find(names, function.getFnAttribute(name).getValueAsString());
    if (found != names.end())
      value = static_cast<T>(found - names.begin());
  });
  return options;
}

void setDenormalAttributes(Function &function, const FloatMode &mode) {
  function.addFnAttr("denormal-fp-math", denormalMode(mode.f64.denormals).str());
  function.addFnAttr("denormal-fp-math-f32", denormalMode(mode.f32.denormals).str());
}

} // namespace lanewise
