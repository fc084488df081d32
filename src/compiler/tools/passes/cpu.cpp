// The passes of compiler/cpu/ that need no manifest. LANEWISE_DUMP_DIR shows the others' work.
#include "compiler/cpu/atomics.h"
#include "compiler/cpu/split_vectors.h"
#include "compiler/cpu/unrolling.h"
#include "compiler/tools/pass_registry.h"

using namespace llvm;
using namespace lanewise::cpu;

namespace lanewise {
namespace {

const RegisteredPass passes[] = {
    {"split-vectors", "Turns short vectors into scalars", onEachFunction(splitVectors)},
    {"unroll-loops", "Unrolls the loops that stand in the vectoriser's way",
     onEachFunction([](Function &function) { unrollLoops(function, Effort::Quick); })},
    {"unlock-local-atomics", "Makes atomics on local memory plain accesses",
     onEachFunction(unlockLocalAtomics)},
};

} // namespace
} // namespace lanewise
