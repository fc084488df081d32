#include "compiler/library/link_builtins.h"
#include "compiler/service/cpu_targets.h"
#include "compiler/tools/pass_registry.h"

#include <llvm/Support/CommandLine.h>

using namespace llvm;

namespace lanewise {
namespace {

cl::opt<bool> relaxedMath("builtins-relaxed-math", cl::desc("Link the relaxed maths functions"));
cl::opt<std::string> cpu("builtins-cpu", cl::desc("Link the edition of the library for this CPU"));

Error linkLibrary(Module &module) {
  const BuiltinOptions options{.relaxedMath = relaxedMath};
  if (cpu.empty())
    return linkBuiltins(module, options);
  Expected<const CpuTarget &> target = cpuTarget(cpu, Effort::Quick);
  return target ? target->linkLibrary(module, options) : target.takeError();
}

const RegisteredPass link("link-builtins", "Define the built-in functions that a module calls",
                          linkLibrary);

} // namespace
} // namespace lanewise
