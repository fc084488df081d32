#include "compiler/gpu/implicit_resolver.h"

#include "compiler/kernel/address_spaces.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise {

ImplicitResolver::ImplicitResolver(Function &kernel, KernelManifest &manifest, unsigned waveWidth)
    : kernel_(kernel), manifest_(manifest), waveWidth_(waveWidth), builder_(kernel.getContext()) {}

void ImplicitResolver::resolve() {
  SmallVector<std::pair<Instruction *, ImplicitQuery>> queries;
  for (Instruction &instruction : instructions(kernel_))
    if (const auto query = asImplicitQuery(instruction))
      queries.emplace_back(&instruction, *query);

  BasicBlock &entry = kernel_.getEntryBlock();
  entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca(), "body");
  builder_.SetInsertPoint(entry.getTerminator());
  manifest_.implicitArguments.clear();
  begin();
  for (const auto &[call, query] : queries) {
    call->replaceAllUsesWith(get(query.value, query.dimension));
    call->eraseFromParent();
  }
}

Value *ImplicitResolver::get(ImplicitValue value, unsigned dimension) {
  Value *&known = values_[{value, dimension}];
  const ImplicitQuery query{value, dimension};
  if (!known)
    known = fold(query);
  if (!known)
    known = read(query);
  if (!known)
    known = derive(query);
  if (hasDimension(value))
    known = builder_.CreateZExt(known, sizeType(*kernel_.getParent()));
  else if (known->getType()->isIntegerTy())
    known = builder_.CreateZExt(known, builder_.getInt32Ty());
  return known;
}

Value *ImplicitResolver::fold(ImplicitQuery query) {
  if (query.value == ImplicitValue::SubGroupWidth)
    return builder_.getInt32(waveWidth_);
  const auto &required = requiredSize();
  if (required && query.value == ImplicitValue::EnqueuedLocalSize)
    return builder_.getInt32((*required)[query.dimension]);
  if (required && query.value == ImplicitValue::LocalId && (*required)[query.dimension] == 1)
    return builder_.getInt32(0);
  return nullptr;
}

Value *ImplicitResolver::derive(ImplicitQuery query) {
  const auto along = [&](ImplicitValue value) { return get(value, query.dimension); };
  const auto groupStart = [&] {
    Value *group = along(ImplicitValue::GroupId);
    return builder_.CreateNUWMul(group, along(ImplicitValue::EnqueuedLocalSize));
  };

  if (query.value == ImplicitValue::GlobalId) {
    Value *id = groupStart();
    id = builder_.CreateNUWAdd(id, along(ImplicitValue::LocalId));
    return builder_.CreateAdd(id, along(ImplicitValue::GlobalOffset));
  }
  if (query.value == ImplicitValue::LocalSize) {
    Value *enqueued = along(ImplicitValue::EnqueuedLocalSize);
    if (hasUniformGroups())
      return enqueued;
    Value *end = along(ImplicitValue::GlobalSize);
    return builder_.CreateBinaryIntrinsic(Intrinsic::umin, enqueued,
                                          builder_.CreateNUWSub(end, groupStart()));
  }
  return emitImplicitQuery(builder_, query);
}

void ImplicitResolver::declare(const ImplicitArgument &argument) {
  if (none_of(manifest_.implicitArguments, [&](const ImplicitArgument &listed) {
        return listed.value == argument.value && listed.part == argument.part;
      }))
    manifest_.implicitArguments.push_back(argument);
}

Value *ImplicitResolver::readRegister(ImplicitQuery query,
                                      const std::array<Intrinsic::ID, 3> &reads, StringRef name) {
  declare({.value = query.value, .registerName = name.str()});
  return builder_.CreateIntrinsic(reads[query.dimension], {});
}

} // namespace lanewise
