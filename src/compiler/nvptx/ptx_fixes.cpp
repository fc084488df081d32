#include "compiler/nvptx/ptx_fixes.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/IteratedDominanceFrontier.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/UniformityAnalysis.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr StringLiteral kForwardSuffix = "$forward";

/// Whether a lane that takes this way may wait for other threads before it exits.
bool mayWait(BasicBlock *start) {
  return any_of(depth_first(start), [](const BasicBlock *block) {
    return any_of(*block, [](const Instruction &instruction) {
      const auto *call = dyn_cast<CallInst>(&instruction);
      return (call && call->isConvergent()) ||
             (instruction.mayReadFromMemory() &&
              (instruction.isAtomic() || instruction.isVolatile()));
    });
  });
}

bool pointsToVariable(const Constant &constant) {
  return isa<GlobalVariable>(constant) || any_of(constant.operand_values(), [](const Value *part) {
           return pointsToVariable(*cast<Constant>(part));
         });
}

} // namespace

void fenceAtomicUpdates(Module &module) {
  for (Function &function : module)
    for (Instruction &instruction : instructions(function)) {
      auto *update = dyn_cast<AtomicRMWInst>(&instruction);
      if (!update)
        continue;
      const AtomicOrdering order = update->getOrdering();
      update->setOrdering(AtomicOrdering::Monotonic);
      if (isReleaseOrStronger(order))
        IRBuilder<>(update).CreateFence(order == AtomicOrdering::SequentiallyConsistent
                                            ? order
                                            : AtomicOrdering::AcquireRelease,
                                        update->getSyncScopeID());
      if (isAcquireOrStronger(order))
        IRBuilder<>(update->getNextNode())
            .CreateFence(AtomicOrdering::AcquireRelease, update->getSyncScopeID());
    }
}

void waitForWholeWarps(Function &kernel, TargetMachine &machine) {
  SmallVector<Instruction *> masks;
  for (Instruction &instruction : instructions(kernel))
    if (const auto *call = dyn_cast<IntrinsicInst>(&instruction);
        call && call->getIntrinsicID() == Intrinsic::nvvm_activemask)
      masks.push_back(&instruction);
  if (masks.empty())
    return;

  FunctionAnalysisManager analyses;
  PassBuilder(&machine).registerFunctionAnalyses(analyses);
  UniformityInfo &uniformity = analyses.getResult<UniformityInfoAnalysis>(kernel);
  PostDominatorTree postDominators(kernel);
  for (Instruction *mask : masks) {
    SmallVector<BasicBlock *> deciders;
    const SmallPtrSet<BasicBlock *, 1> own{mask->getParent()};
    ReverseIDFCalculator frontier(postDominators);
    frontier.setDefiningBlocks(own);
    frontier.calculate(deciders);
    if (none_of(deciders, [&](BasicBlock *block) {
          return uniformity.hasDivergentTerminator(*block) &&
                 count_if(successors(block), mayWait) > 1;
        }))
      mask->replaceAllUsesWith(Constant::getAllOnesValue(mask->getType()));
  }
  for (Instruction *mask : masks)
    if (mask->use_empty())
      mask->eraseFromParent();
}

void prepareSymbols(Module &module) {
  for (GlobalObject &symbol : module.global_objects())
    if (symbol.hasLocalLinkage()) {
      std::string name = symbol.getName().str();
      std::ranges::replace_if(name, std::not_fn(isAlnum), '_');
      symbol.setName("_" + name + "$cl");
    }

  // The back end orders variables by what they point to, and stops at a cycle.
  ValueToValueMapTy forwards;
  SmallVector<GlobalVariable *> holders;
  for (GlobalVariable &variable : module.globals())
    if (variable.hasInitializer() && pointsToVariable(*variable.getInitializer()))
      holders.push_back(&variable);
  for (GlobalVariable *variable : holders) {
    auto *forward =
        new GlobalVariable(module, variable->getValueType(), false, GlobalValue::ExternalLinkage,
                           nullptr, variable->getName() + kForwardSuffix, &*module.global_begin(),
                           GlobalValue::NotThreadLocal, variable->getAddressSpace());
    forward->setAlignment(variable->getAlign());
    forwards[variable] = forward;
    variable->setLinkage(GlobalValue::ExternalLinkage);
  }
  for (GlobalVariable *variable : holders)
    variable->setInitializer(MapValue(variable->getInitializer(), forwards));
}

std::string finishSymbols(StringRef ptx) {
  std::string text;
  for (const StringRef line : split(ptx, '\n')) {
    SmallVector<StringRef> pieces;
    line.split(pieces, kForwardSuffix);
    if (pieces.size() == 1 || !line.starts_with(".extern")) {
      text += join(pieces, "") + '\n';
      continue;
    }
    // A declaration must repeat the definition's type, which the back end chooses by the contents.
    const StringRef name = pieces[0].rsplit(' ').second;
    for (StringRef other : split(ptx, '\n'))
      if (other.consume_front(".visible") &&
          other.split(" =").first.rsplit(' ').second.split('[').first == name)
        text += (".extern" + other.split(" =").first + ";\n").str();
  }
  return text;
}

} // namespace lanewise
