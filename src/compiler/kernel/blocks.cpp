#include "compiler/kernel/blocks.h"

#include "abi/manifest.h"
#include "compiler/kernel/builtin_calls.h"
#include "compiler/kernel/kernels.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise {
namespace {

bool takesBlock(StringRef builtin) {
  return builtin.starts_with("__enqueue_kernel_") || builtin.starts_with("__get_kernel_");
}

} // namespace

bool usesDeviceQueue(StringRef builtin) {
  return takesBlock(builtin) ||
         is_contained({"get_default_queue", "enqueue_marker", "create_user_event", "is_valid_event",
                       "retain_event", "release_event", "set_user_event_status",
                       "capture_event_profiling_info"},
                      builtin);
}

void compareHandlesByBits(Module &module) {
  for (Function &function : module)
    for (Instruction &test : instructions(function)) {
      Type *type = isa<ICmpInst>(test) ? test.getOperand(0)->getType() : nullptr;
      if (!type || !type->isTargetExtTy())
        continue;
      IRBuilder<> builder(&test);
      const FunctionCallee bitsOf = module.getOrInsertFunction(
          (kHandleBitsPrefix + type->getTargetExtName()).str(), builder.getInt64Ty(), type);
      for (Use &handle : test.operands())
        handle.set(builder.CreateCall(bitsOf, {handle}));
    }
}

void separateBlocks(Module &module) {
  DenseMap<Function *, SmallVector<Use *>> mentions;
  for (Function &builtin : module)
    if (builtin.isDeclaration() && takesBlock(builtinNameOf(builtin).name))
      for (User *call : builtin.users())
        for (Use &operand : call->operands())
          if (auto *block = dyn_cast<Function>(operand->stripPointerCasts());
              block && !block->isDeclaration())
            mentions[block].push_back(&operand);

  Type *word = Type::getInt64Ty(module.getContext());
  uint64_t number = 0;
  for (Function &function : module) {
    // Calls of a block are direct, so the address in its literal is never used.
    if (function.getName().contains("_block_invoke") && !mentions.contains(&function))
      function.replaceUsesWithIf(Constant::getNullValue(function.getType()),
                                 [](const Use &use) { return !isa<CallInst>(use.getUser()); });
    if (!mentions.contains(&function))
      continue;
    for (Use *use : mentions[&function])
      use->set(ConstantExpr::getIntToPtr(ConstantInt::get(word, number), use->get()->getType()));
    function.setName(kBlockKernelPrefix + Twine(number++));
    function.setLinkage(GlobalValue::ExternalLinkage);
    function.setCallingConv(kernelConvention(module.getTargetTriple()));
  }
}

} // namespace lanewise
