#include "compiler/library/link_builtins.h"
#include "compiler/tools/pass_registry.h"

#include <llvm/Support/CommandLine.h>

using namespace llvm;

namespace lanewise {
namespace {

cl::opt<bool> relaxedMath("builtins-relaxed-math", cl::desc("Link the relaxed maths functions"));
cl::opt<std::string> x86Features("builtins-x86-features",
                                 cl::desc("Link built-ins for a CPU with these features"));

const RegisteredPass
    link("link-builtins", "Define the built-in functions that a module calls", [](Module &module) {
      return linkBuiltins(module, {.relaxedMath = relaxedMath, .x86Features = x86Features});
    });

} // namespace
} // namespace lanewise
