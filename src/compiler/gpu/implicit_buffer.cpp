#include "compiler/gpu/implicit_buffer.h"

#include "compiler/gpu/signature.h"
#include "compiler/gpu/wave_collectives.h"
#include "compiler/kernel/address_spaces.h"
#include "compiler/kernel/implicit_values.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Queries are identified by the function that they call.
using QuerySet = SetVector<Function *>;

struct Pointers {
  Value *buffer;
  Value *localIds;
};

bool isQuery(const Instruction &instruction) {
  return asImplicitQuery(instruction) || isScratchQuery(instruction);
}

/// Only entry points are visible outside the module.
bool isOutOfLine(const Function &function) { return function.hasLocalLinkage(); }

class BufferPass {
public:
  explicit BufferPass(Module &module) : module_(module) {}

  void run() {
    for (Function &function : module_)
      if (isOutOfLine(function))
        for (Instruction &instruction : instructions(function))
          if (isQuery(instruction))
            require(function, cast<CallInst>(instruction));

    // All signatures change before any call does.
    Type *pointer = pointerType(module_, AddressSpace::Private);
    SmallVector<std::pair<Function *, Pointers>> holders;
    for (auto &[function, queries] : needs_) {
      if (!isOutOfLine(*function)) {
        holders.emplace_back(function, fill(*function, queries));
        continue;
      }
      Function &changed = appendParameters(*function, {pointer, pointer});
      const Pointers pointers{changed.arg_end() - 2, changed.arg_end() - 1};
      pointers.buffer->setName("implicit_arguments");
      pointers.localIds->setName("local_ids");
      changed.removeFnAttr(Attribute::Memory);
      changed.removeFnAttr(Attribute::Speculatable);
      loadQueries(changed, pointers);
      holders.emplace_back(&changed, pointers);
      receivers_.insert(&changed);
    }
    for (const auto &[function, pointers] : holders)
      forward(*function, pointers);
  }

private:
  struct Place {
    bool isLocalId;
    unsigned index;
  };

  void require(Function &function, CallInst &query) {
    Function *callee = query.getCalledFunction();
    const auto implicit = asImplicitQuery(query);
    if (implicit && implicit->value == ImplicitValue::LocalId)
      places_.try_emplace(callee, Place{true, implicit->dimension});
    else if (places_.try_emplace(callee, Place{false, slotCount_}).second)
      ++slotCount_;

    if (needs_[&function].insert(callee))
      for (User *user : function.users())
        if (auto *call = dyn_cast<CallInst>(user))
          require(*call->getFunction(), query);
  }

  Value *addressOf(IRBuilderBase &builder, Function *query, Pointers pointers) const {
    const Place place = places_.at(query);
    return builder.CreateConstInBoundsGEP1_32(
        builder.getInt64Ty(), place.isLocalId ? pointers.localIds : pointers.buffer, place.index);
  }

  Pointers fill(Function &kernel, const QuerySet &queries) const {
    IRBuilder<> builder(&kernel.getEntryBlock(), kernel.getEntryBlock().begin());
    const auto slots = [&](unsigned count, StringRef name) {
      return builder.CreateAlloca(ArrayType::get(builder.getInt64Ty(), count), nullptr, name);
    };
    const Pointers pointers{slots(slotCount_, "implicit_arguments"), slots(3, "local_ids")};
    builder.SetInsertPointPastAllocas(&kernel);
    for (Function *query : queries)
      builder.CreateStore(builder.CreateCall(query), addressOf(builder, query, pointers));
    return pointers;
  }

  void loadQueries(Function &function, Pointers pointers) const {
    MapVector<Function *, SmallVector<Instruction *>> calls;
    for (Instruction &instruction : instructions(function))
      if (isQuery(instruction))
        calls[cast<CallInst>(instruction).getCalledFunction()].push_back(&instruction);

    IRBuilder<> builder(function.getContext());
    for (const auto &[query, uses] : calls) {
      builder.SetInsertPointPastAllocas(&function);
      Value *value =
          builder.CreateLoad(query->getReturnType(), addressOf(builder, query, pointers));
      for (Instruction *use : uses) {
        use->replaceAllUsesWith(value);
        use->eraseFromParent();
      }
    }
  }

  void forward(Function &caller, Pointers pointers) const {
    for (Instruction &instruction : make_early_inc_range(instructions(caller))) {
      auto *call = dyn_cast<CallInst>(&instruction);
      auto *callee = call ? dyn_cast<Function>(call->getCalledOperand()) : nullptr;
      if (!receivers_.contains(callee))
        continue;
      SmallVector<Value *> operands(call->args());
      operands.append({pointers.buffer, pointers.localIds});
      CallInst *changed = CallInst::Create(callee, operands, "", call->getIterator());
      changed->setCallingConv(call->getCallingConv());
      changed->setAttributes(call->getAttributes().removeFnAttributes(caller.getContext()));
      call->replaceAllUsesWith(changed);
      call->eraseFromParent();
    }
  }

  Module &module_;
  /// What each function, or one that it reaches, loads.
  MapVector<Function *, QuerySet> needs_;
  DenseMap<Function *, Place> places_;
  unsigned slotCount_ = 0;
  SmallPtrSet<Function *, 8> receivers_;
};

} // namespace

void passImplicitBuffer(Module &module) { BufferPass(module).run(); }

} // namespace lanewise
