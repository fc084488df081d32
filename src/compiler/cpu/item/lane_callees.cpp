#include "compiler/cpu/item/lane_callees.h"

#include "compiler/cpu/item/launch_values.h"
#include "compiler/cpu/prepare/inlining.h"
#include "compiler/support/more_parameters.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

constexpr StringLiteral kLaneCallee = "lanewise.on-lanes";
constexpr std::array kPrivateInputs{kSlot, kChunkSlot, kPrivateMemory};

class Copier {
public:
  void redirectCallsIn(Function &caller) {
    const auto inputs = map_to_vector(
        kPrivateInputs, [&](FixedInput input) -> Value * { return privateInput(caller, input); });
    DenseMap<const llvm::Argument *, AllocaInst *> temporaries;
    for (Instruction &instruction : make_early_inc_range(instructions(caller))) {
      auto *call = dyn_cast<CallInst>(&instruction);
      Function *callee = call ? call->getCalledFunction() : nullptr;
      if (!callee || !isLargeCallee(*callee))
        continue;
      for (const llvm::Argument &parameter : callee->args())
        if (parameter.hasByValAttr())
          passCopy(*call, parameter, temporaries[&parameter]);
      redirectCall(*call, copyOf(*callee, inputs), inputs)->setAttributes({});
    }
  }

  std::vector<Function *> copies() const {
    return {copies_.values().begin(), copies_.values().end()};
  }

private:
  static void passCopy(CallInst &call, const llvm::Argument &parameter, AllocaInst *&temporary) {
    const DataLayout &layout = call.getDataLayout();
    Type *type = parameter.getParamByValType();
    const Align alignment = parameter.getParamAlign().value_or(layout.getABITypeAlign(type));
    if (!temporary)
      temporary = new AllocaInst(type, 0, nullptr, alignment, "",
                                 call.getFunction()->getEntryBlock().begin());
    Use &source = call.getArgOperandUse(parameter.getArgNo());
    IRBuilder<> builder(&call);
    builder.CreateMemCpy(temporary, alignment, source, alignment, layout.getTypeAllocSize(type));
    source.set(builder.CreatePointerCast(temporary, source->getType()));
  }

  Function &copyOf(Function &callee, ArrayRef<Value *> inputs) {
    if (Function *known = copies_.lookup(&callee))
      return *known;
    Function &copy = *copyWithParameters(
        callee, map_to_vector(inputs, [](const Value *input) { return input->getType(); }));
    // What was promised of a pointer no longer holds once private memory is spread out.
    copy.setAttributes(AttributeList::get(copy.getContext(), copy.getAttributes().getFnAttrs(),
                                          AttributeSet(), {}));
    copy.addFnAttr(kLaneCallee);
    markAsScratch(*privateInput(copy, kPrivateMemory));
    redirectCallsIn(copy);
    return *(copies_[&callee] = &copy);
  }

  MapVector<const Function *, Function *> copies_;
};

} // namespace

std::vector<Function *> copyCalleesForLanes(const ItemFunction &item) {
  Copier copier;
  copier.redirectCallsIn(*item.function);
  return copier.copies();
}

bool isLaneCallee(const Function *function) {
  return function && function->hasFnAttribute(kLaneCallee);
}

llvm::Argument *privateInput(Function &function, FixedInput input) {
  return function.getArg(isLaneCallee(&function)
                             ? function.arg_size() -
                                   (kPrivateInputs.end() - find(kPrivateInputs, input))
                             : input);
}

} // namespace lanewise::cpu
