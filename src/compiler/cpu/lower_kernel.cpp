// The CPU pipeline, from top to bottom.
#include "compiler/cpu/lower_kernel.h"

#include "compiler/cpu/common/atomics.h"
#include "compiler/cpu/common/budgets.h"
#include "compiler/cpu/entry/entry_point.h"
#include "compiler/cpu/entry/machine_form.h"
#include "compiler/cpu/entry/scalar_code.h"
#include "compiler/cpu/item/alias_scopes.h"
#include "compiler/cpu/item/decisive_arguments.h"
#include "compiler/cpu/item/lane_callees.h"
#include "compiler/cpu/item/local_planes.h"
#include "compiler/cpu/item/loop_forms.h"
#include "compiler/cpu/item/unrolling.h"
#include "compiler/cpu/item/waiting.h"
#include "compiler/cpu/item/work_source.h"
#include "compiler/cpu/plan/explanation.h"
#include "compiler/cpu/plan/lane_calls.h"
#include "compiler/cpu/plan/lane_count.h"
#include "compiler/cpu/plan/lane_dimension.h"
#include "compiler/cpu/plan/streaming.h"
#include "compiler/cpu/prepare/hidden_constants.h"
#include "compiler/cpu/prepare/inlining.h"
#include "compiler/cpu/prepare/split_vectors.h"
#include "compiler/cpu/prepare/wrapping.h"
#include "compiler/cpu/regions/narrowing.h"
#include "compiler/cpu/regions/private_memory.h"
#include "compiler/cpu/regions/rounds.h"
#include "compiler/simd/analysis/shape_analysis.h"
#include "compiler/support/llvm_passes.h"
#include "compiler/support/safe_division.h"
#include "compiler/support/tally.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;
using namespace lanewise::cpu;

namespace lanewise {
namespace {

const Tally kStreamingStores("streaming-stores");
const Tally kPrefetches("prefetches");
const Tally kScalarRestarts("scalar-restarts");

constexpr unsigned kMostUnrollRounds = 4;
/// Scalar regions that take this many times as long as the rest decide the layout for all.
constexpr double kScalarDominance = 8;

constexpr StringLiteral kPromote = "sroa<modify-cfg>,early-cse,simplifycfg";
constexpr StringLiteral kTidy = "early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg";
constexpr StringLiteral kShapeLoops = "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm)";
constexpr StringLiteral kPropagate = "sccp,correlated-propagation,gvn<no-pre;no-load-pre>,dse,adce";

/// A kernel's regions and their code.
struct Body {
  RegionGraph graph;
  std::vector<RegionCode> code;
  VariantInfo info;
  std::vector<Function *> vectorCallees;

  /// The iterations that rounds leave over are few.
  const RegionCode &heaviest() const {
    return graph.runsInRounds ? code.back()
                              : *std::ranges::max_element(code, {}, &RegionCode::cycles);
  }

  bool isMostlyScalar() const {
    double scalar = 0;
    double vector = 0;
    for (const RegionCode &region : code)
      (region.lanes == 1 ? scalar : vector) += region.cycles;
    return scalar > kScalarDominance * vector;
  }

  /// For scalar code that stands in for `declined`, which the cost model has seen.
  void explainAs(const RegionCode &declined) {
    for (RegionCode &region : code) {
      region.gainOverScalar = declined.gainOverScalar;
      region.choice.favourite = declined.choice.favourite;
      region.whyScalar = declined.whyScalar;
    }
  }
};

class Lowering {
public:
  Lowering(const KernelManifest &manifest, const VariantKey &key, const CpuTarget &target,
           Module &module, StepObserver observe)
      : manifest_(manifest), key_(key), target_(target), module_(module), observe_(observe) {}

  Expected<VariantInfo> run(Function &kernel) {
    prepareFunctions();
    if (Error error = inlineCalls(kernel, manifest_, key_.effort))
      return error;
    for (Function &function : module_)
      if (!function.isDeclaration())
        makeVariantsAgree(function);
    if (key_.lanes > 1)
      peelRangeLoops(kernel);
    const bool cooperate = itemsCooperate(kernel);
    Needs needs{.itemsCooperate = cooperate};
    needs.laneDimension = chooseLocalDimension(kernel, manifest_, key_, needs, target_);
    ItemFunction item =
        makeItemFunction(kernel, manifest_, key_, chooseGeometry(manifest_, key_, needs));
    observe_("item", module_);

    if (isTooBranchyForLanes(item))
      item.geometry.lanes = 1;
    // Laying out for lanes splits short vectors and spreads private arrays, which suits no scalar
    // code.
    std::optional<ItemFunction> untouched = copyIfLanesWouldChange(item);
    Body body = compileItem(item, cooperate);
    if (untouched && body.isMostlyScalar()) {
      kScalarRestarts.add();
      const RegionCode declined = body.heaviest();
      item = std::move(*untouched);
      item.geometry.lanes = 1;
      body = compileItem(item, cooperate);
      body.explainAs(declined);
    }
    auto &[graph, code, info, vectorCallees] = body;
    for (const RegionCode &region : code)
      if (region.lanes == 1)
        finishScalarRegion(*region.careful, key_, target_.machine());
    observe_("vector", module_);
    if (any_of(code, [](const RegionCode &region) { return region.lanes > 1; }))
      info.groupsPerVector = item.geometry.groupsPerVector();
    else
      info.acceptsAnyRows = item.geometry.traversal == Traversal::Fused;
    if (key_.explain)
      info.remarks = explain(graph, code);

    Function *entry = buildEntryPoint(item, manifest_, graph, code);
    inlineMachineOperations(module_, target_);
    runLlvmPasses(module_, "globaldce", &target_.machine());
    observe_("entry", module_);
    const bool optimisesCallees =
        isTuned() || module_.getInstructionCount() < kMostQuickInstructions;
    for (Function &function : module_) {
      if (function.isDeclaration())
        continue;
      if (is_contained(vectorCallees, &function))
        optimiseVectorCode(function);
      else if (&function != entry)
        finishScalarCallee(function, optimisesCallees);
      unlockLocalAtomics(function);
      allowAnyAlignment(function);
    }
    const StreamHints hints = lowerStreams(*entry, key_, target_);
    kStreamingStores.add(hints.bypassesCache);
    kPrefetches.add(hints.mayPrefetch);
    info.rivals = proposeRivals(key_, body.heaviest(), hints);
    optimiseVectorCode(*entry);
    for (Function &function : module_)
      if (!function.isDeclaration())
        fitToMachine(function, key_, target_);
    info.scratchBytes = item.scratch.size();
    return std::move(info);
  }

private:
  bool isTuned() const { return key_.effort == Effort::Tuned; }

  void run(Function &function, ArrayRef<StringRef> passes) {
    const bool skipsLoops = hasTooManyLoops(function);
    runLlvmPasses(function, join(passes, ","), &target_.machine(),
                  [&](const Loop &) { return !skipsLoops; });
  }

  bool isTooBranchyForLanes(const ItemFunction &item) const {
    size_t blocks = item.function->size();
    for (const Function &callee : module_)
      blocks += isLargeCallee(callee) ? callee.size() : 0;
    return !manifest_.usesSubGroups && key_.schedule.plan == kModelPlan &&
           key_.check == CheckLevel::Off &&
           (blocks > kMostBlocksOnLanes || hasTooManyLoops(*item.function));
  }

  std::optional<ItemFunction> copyIfLanesWouldChange(const ItemFunction &item) const {
    const auto isChanged = [](const Instruction &instruction) {
      return isa<AllocaInst, MemIntrinsic>(instruction) || instruction.getType()->isVectorTy();
    };
    if (item.geometry.lanes == 1 || manifest_.usesSubGroups || key_.schedule.plan != kModelPlan ||
        (none_of(instructions(item.function), isChanged) && none_of(module_, isLargeCallee)))
      return std::nullopt;
    ItemFunction copy = item;
    ValueToValueMapTy copies;
    copy.function = CloneFunction(item.function, copies);
    return copy;
  }

  Body compileItem(ItemFunction &item, bool itemsCooperate) {
    std::vector<Function *> callees;
    if (item.geometry.lanes > 1)
      callees = copyCalleesForLanes(item);
    for (Function *callee : callees)
      optimiseCallee(*callee, true);
    const AliasScopes scopes(item, manifest_, key_.disjointBuffers);
    optimiseItem(item, scopes);
    Body body{.info = {.decisiveArguments = findDecisiveArguments(item, manifest_)}};
    auto &[graph, code, info, vectorCallees] = body;
    observe_("scalar", module_);

    // Scalar code keeps its switches, unless barriers need the shapes of its values.
    if (item.geometry.lanes > 1 || itemsCooperate)
      simd::normaliseControlFlow(*item.function);
    else
      simd::normaliseLoops(*item.function);
    info.mayWait = reportStalls(item);
    if (info.mayWait)
      item.geometry.acceptAnyGroups();
    else if (!isTuned())
      findWorkSource(item, info);
    mergeTrailingCounters(*item.function);
    if (item.geometry.lanes > 1)
      countUniformLoops(*item.function);
    if (key_.lanes > 1 && !info.mayWait)
      chooseGlobalDimension(item, key_.smallBuffers, target_);
    if (!manifest_.usesSubGroups)
      fitLanesToValues(item, key_, target_);
    if (item.geometry.traversal == Traversal::Fused)
      info.laneDimension = item.geometry.laneDimension;
    layOutLocalPlanes(item, key_.smallBuffers);
    graph = cut(item, callees, info.mayWait);
    for (Function *callee : callees)
      run(*callee, {kTidy, "loop-mssa(licm),adce"});
    for (Region &region : graph.regions) {
      optimiseRegion(region, scopes);
      // Every work-item of a round must report whether it goes on.
      const bool isRound = graph.runsInRounds && &region == &graph.regions.back();
      if (!isRound && narrowRegion(region, item.geometry))
        run(*region.function, {kTidy});
    }
    observe_("regions", module_);

    VectorCallees forms(target_.costs(), key_.schedule.plan != kModelPlan);
    for (const Region &region : graph.regions)
      code.push_back(compileRegion(region, {item, manifest_, key_, target_, forms}));
    vectorCallees = forms.vectorForms();
    return body;
  }

  void prepareFunctions() {
    for (Function &function : module_) {
      if (function.isDeclaration())
        continue;
      if (function.hasOptNone()) {
        function.removeFnAttr(Attribute::OptimizeNone);
        function.removeFnAttr(Attribute::NoInline);
      }
      // Kernels are linked against no library whose functions a loop could be mistaken for.
      function.addFnAttr("no-builtins");
      replaceZeroDivisors(function);
      // Only we may store around the cache, as only we know when that keeps stores in order.
      for (Instruction &access : instructions(function))
        access.setMetadata(LLVMContext::MD_nontemporal, nullptr);
    }
    runLlvmPasses(module_, ("function(" + kPromote + ")").str(), &target_.machine());
  }

  /// The last step that is the same for all variants.
  void makeVariantsAgree(Function &function) {
    // Fences would stand in the way of what inlining has made foldable.
    if (manifest_.floatMode != FloatMode{})
      run(function, {kPromote});
    hideConstants(function, manifest_.floatMode);
    wrapSignedOverflow(function);
  }

  void finishScalarCallee(Function &function, bool mayOptimise) {
    if (mayOptimise && isLargeCallee(function) && !isLaneCallee(&function))
      optimiseCallee(function, false);
    else
      run(function, {kPromote, kTidy});
    for (Instruction &instruction : instructions(function))
      preventDivisionTrap(instruction);
  }

  void optimiseCallee(Function &function, bool isOnLanes) {
    if (isOnLanes)
      ignorePrivateVolatile(function);
    run(function, {kPromote, "infer-generic-pointers"});
    if (isOnLanes)
      splitVectors(function);
    optimiseLoops(function);
    if (isOnLanes)
      splitVectors(function);
  }

  void optimiseItem(const ItemFunction &item, const AliasScopes &scopes) {
    Function &function = *item.function;
    const bool isScalar = item.geometry.lanes == 1;
    if (isScalar)
      dissolveSubGroups(function);
    else
      ignorePrivateVolatile(function);
    run(function, {kPromote});
    foldImageFormats(item, manifest_, key_);
    run(function, {"sccp,simplifycfg,infer-generic-pointers"});
    if (!isScalar)
      splitVectors(function);
    scopes.annotate(function);
    optimiseLoops(function);
    if (!isScalar)
      splitVectors(function);
  }

  void optimiseLoops(Function &function) {
    run(function, {kTidy, kShapeLoops, kTidy});
    if (hasTooManyLoops(function))
      return;
    for (unsigned round = 0; round < kMostUnrollRounds && unrollLoops(function, key_.effort);
         ++round)
      run(function, {"instsimplify", kPromote, kTidy});
    if (isTuned())
      run(function, {kPropagate, "loop-mssa(licm)", kTidy});
  }

  RegionGraph cut(ItemFunction &item, ArrayRef<Function *> callees, bool mayWait) const {
    const std::optional<Region> round =
        mayWait ? std::nullopt : splitOffRounds(item, manifest_, key_);
    const std::vector<Barrier> barriers = isolateBarriers(item);
    markStreamsAcrossBarriers(*item.function, barriers, key_);
    placePrivateMemory(item, callees, barriers);
    RegionGraph graph = cutIntoRegions(item, barriers);
    graph.runsInRounds = round.has_value();
    if (round)
      graph.regions.push_back(*round);
    return graph;
  }

  void optimiseRegion(const Region &region, const AliasScopes &scopes) {
    scopes.annotate(*region.function);
    run(*region.function, {"simplifycfg", kTidy, "loop-mssa(licm),adce"});
  }

  void optimiseVectorCode(Function &function) {
    // Reassociation combines the operands that are ready first, which shortens a hash's chain.
    run(function, {"sroa<preserve-cfg>,simplifycfg", kTidy, "reassociate,loop-mssa(licm)"});
    if (isTuned())
      run(function, {"jump-threading,correlated-propagation", kTidy,
                     "loop-mssa(licm),gvn<no-pre;no-load-pre>", kTidy});
  }

  /// A host may pass memory that is not aligned for its short vectors, and CPUs do not mind.
  static void allowAnyAlignment(Function &function) {
    for (Instruction &access : instructions(function))
      if (isa<LoadInst, StoreInst>(access) && !access.isAtomic() &&
          getLoadStoreAddressSpace(&access) != 0)
        setLoadStoreAlignment(&access, Align(1));
  }

  const KernelManifest &manifest_;
  const VariantKey &key_;
  const CpuTarget &target_;
  Module &module_;
  StepObserver observe_;
};

} // namespace

Expected<VariantInfo> lowerKernel(Function &kernel, const KernelManifest &manifest,
                                  const VariantKey &key, const CpuTarget &target,
                                  StepObserver observe) {
  return Lowering(manifest, key, target, *kernel.getParent(), observe).run(kernel);
}

} // namespace lanewise
