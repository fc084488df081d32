// The passes of compiler/cpu/ that need no manifest. The others run in cpu_pipeline.cpp.
#include "compiler/arm/mask_shuffles.h"
#include "compiler/arm/narrowed_values.h"
#include "compiler/cpu/common/atomics.h"
#include "compiler/cpu/entry/crowded_loops.h"
#include "compiler/cpu/entry/gapped_stores.h"
#include "compiler/cpu/entry/wide_masks.h"
#include "compiler/cpu/item/unrolling.h"
#include "compiler/cpu/prepare/defined_results.h"
#include "compiler/cpu/prepare/hidden_constants.h"
#include "compiler/cpu/prepare/split_vectors.h"
#include "compiler/cpu/prepare/wrapping.h"
#include "compiler/kernel/program_options.h"
#include "compiler/tools/pass_registry.h"
#include "compiler/x86/cost_tables.h"
#include "compiler/x86/native_casts.h"
#include "compiler/x86/native_masked_loads.h"

using namespace llvm;
using namespace lanewise::cpu;

namespace lanewise {
namespace {

const RegisteredPass passes[] = {
    {"define-results", "Gives casts and shifts that are out of range a result",
     onEachFunction(defineResults)},
    {"hide-constants", "Keeps floats that a variant may know from being folded",
     onEachFunction([](Function &function) {
       hideConstants(function, programOptionsOf(function).floatMode);
     })},
    {"wrap-signed-overflow", "Lets signed arithmetic on data wrap",
     onEachFunction(wrapSignedOverflow)},
    {"split-gapped-stores", "Makes plain stores of those under a constant mask",
     onEachFunction([](Function &function) { splitGappedStores(function, UINT_MAX); })},
    {"widen-masks", "Keeps masks in lanes as wide as the data", onEachFunction(widenMasks)},
    {"native-casts", "Drops the range tests that x86's conversions make needless",
     onEachFunction(useNativeCasts)},
    {"native-masked-loads", "Makes masked loads AVX's own", onEachFunction(useNativeMaskedLoads)},
    {"hide-narrowed-values", "Keeps NEON from extending what SVE has narrowed",
     onEachFunction(hideNarrowedValues)},
    {"shuffle-masks-as-bytes", "Spares wide SVE the shuffles of long masks",
     onEachFunction(shuffleMasksAsBytes)},
    {"split-crowded-loops", "Splits loops that carry more than AVX2's registers hold",
     onEachFunction([](Function &function) { splitCrowdedLoops(function, kIntelAvx2); })},
    {"split-vectors", "Turns short vectors into scalars", onEachFunction(splitVectors)},
    {"unroll-loops", "Unrolls the loops that stand in the vectoriser's way",
     onEachFunction([](Function &function) { unrollLoops(function, Effort::Quick); })},
    {"unlock-local-atomics", "Makes atomics on local memory plain accesses",
     onEachFunction(unlockLocalAtomics)},
};

} // namespace
} // namespace lanewise
