#include "compiler/frontend/clang_arguments.h"

#include "abi/features.h"
#include "compiler/frontend/source_files.h"
#include "compiler/support/limits.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace lanewise {
namespace {

using Arguments = std::vector<std::string>;

void addStandard(Arguments &arguments, const BuildOptions &options) {
  // Clang does not know OpenCL C 3.1, which adds nothing to the grammar of 3.0.
  const unsigned version = std::min(options.languageVersion, 300U);
  if (options.isCxx)
    append_values(arguments, "-x", "clcpp",
                  version == 200 ? "-cl-std=CLC++1.0" : "-cl-std=CLC++2021",
                  "-fc++-static-destructors=none");
  else
    append_values(arguments, "-x", "cl",
                  formatv("-cl-std=CL{0}.{1}", version / 100, version / 10 % 10));
  if (version != options.languageVersion)
    arguments.emplace_back("-D__lanewise_c_3_1");
}

void addFeatures(Arguments &arguments, unsigned version, const FrontendTarget &target) {
  append_values(arguments, "-include", kPreludePath, "-nostdsysteminc", "-nobuiltininc",
                "-D__OPENCL_VERSION__=310");

  const auto targetHas = [&](std::string_view name) {
    return !is_contained(target.withoutFeatures, name);
  };
  // Clang defines macros only for the names that it knows, and for many only from OpenCL C 2.0 on.
  std::string enabled = "-cl-ext=-all,+cl_clang_storage_class_specifiers";
  const auto enable = [&](std::string_view name) {
    enabled.append(",+").append(name);
    arguments.push_back(formatv("-D{0}=1", name));
  };
  for (const Extension &extension : kExtensions)
    if (extension.extendsLanguage && targetHas(extension.name))
      enable(extension.name);
  for (const std::string_view feature : kLanguageFeatures)
    if (targetHas(feature) && (version >= 200 || feature.starts_with("__opencl_c_integer_dot")))
      enable(feature);
  // Under OpenCL C 2.0, clang ties the functions of sub-groups on pipes and blocks to this name,
  // which also promises progress that we do not.
  if (version == 200 && targetHas("__opencl_c_subgroups")) {
    enabled += ",+cl_khr_subgroups";
    arguments.emplace_back("-Ucl_khr_subgroups");
  }
  arguments.push_back(enabled);
  if (targetHas("__opencl_c_subgroups"))
    arguments.emplace_back("-D__opencl_subgroup_builtins=1");
  if (targetHas("__opencl_c_images"))
    arguments.emplace_back("-D__IMAGE_SUPPORT__=1");
  if (targetHas("__int128"))
    arguments.emplace_back("-D__SIZEOF_INT128__=16");
}

void addDiagnostics(Arguments &arguments) {
  // Older compilers only warned of these, and shipped kernels rely on that.
  append_values(arguments, "-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion",
                "-Wno-error=implicit-int", "-Wno-error=return-mismatch");
  append_values(arguments, "-Wno-unknown-warning-option", "-Wno-psabi", "-ferror-limit", "50",
                "-fbracket-depth", std::to_string(kMaxBracketDepth));
}

void addCodeGeneration(Arguments &arguments, const BuildOptions &options) {
  // -O2 without LLVM's passes gives lifetime markers and the bodies of inline functions.
  append_values(arguments, "-O2", "-disable-llvm-passes", "-disable-llvm-verifier",
                "-cl-kernel-arg-info", "-ffp-contract=on");
  // Passing a variable that was never set stays harmless.
  arguments.emplace_back("-no-enable-noundef-analysis");
  // Real kernels pun types freely, and buffers are told apart better by address than by type.
  if (!options.strictAliasing)
    arguments.emplace_back("-relaxed-aliasing");
  if (options.floatMode != FloatMode{})
    append_values(arguments, "-frounding-math", "-fexperimental-strict-floating-point");
  if (options.debugInfo)
    append_values(arguments, "-debug-info-kind=limited", "-dwarf-version=5",
                  "-debugger-tuning=gdb");
  else if (options.lineTables)
    append_values(arguments, "-debug-info-kind=line-tables-only", "-dwarf-version=5",
                  "-gno-column-info");
}

} // namespace

Arguments clangArguments(const SourceUnit &unit, const BuildOptions &options,
                         const FrontendTarget &target) {
  Arguments arguments{"-triple", target.triple};
  addStandard(arguments, options);
  addFeatures(arguments, options.languageVersion, target);
  addDiagnostics(arguments);
  addCodeGeneration(arguments, options);
  arguments.push_back("-fdebug-compilation-dir=" +
                      (options.debugInfo ? unit.workingDirectory : "."));
  // The unit's own headers lie in the working directory, and come before all others.
  if (!unit.headers.empty())
    arguments.emplace_back("-I.");
  append_range(arguments, options.clangArguments);
  append_values(arguments, "-I.", "-main-file-name", sys::path::filename(mainFileName(unit)).str(),
                mainFileName(unit));
  return arguments;
}

} // namespace lanewise
