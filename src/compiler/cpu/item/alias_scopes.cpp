#include "compiler/cpu/item/alias_scopes.h"

#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace lanewise::cpu {

AliasScopes::AliasScopes(const ItemFunction &item, const KernelManifest &manifest,
                         bool disjointBuffers)
    : domain_(MDBuilder(item.function->getContext()).createAnonymousAliasScopeDomain("objects")) {
  const unsigned sharedBuffers = addScope(AddressSpace::Global);
  scopeOfInput_[kPrivateMemory] = addScope(AddressSpace::Private);
  for (const unsigned input : {kKeptValues, kCollectiveMemory, kStateIn, kStateOut})
    scopeOfInput_[input] = addScope(std::nullopt);

  for (const auto [index, input] : enumerate(item.inputs)) {
    const Type *type = item.input(index)->getType();
    if (!type->isPointerTy() || scopeOfInput_.contains(index))
      continue;
    const Argument *argument =
        input.kind == Input::Kind::Argument ? &manifest.arguments[input.index] : nullptr;
    const auto space = static_cast<AddressSpace>(type->getPointerAddressSpace());
    if (argument && argument->kind == ArgumentKind::Image)
      scopeOfInput_[index] = addScope(std::nullopt);
    else if (space == AddressSpace::Local || space == AddressSpace::Private)
      scopeOfInput_[index] = addScope(space);
    else if (argument && argument->isWritten && disjointBuffers)
      scopeOfInput_[index] = addScope(AddressSpace::Global);
    else
      scopeOfInput_[index] = sharedBuffers;
  }
}

unsigned AliasScopes::addScope(std::optional<AddressSpace> reachableFrom) {
  scopes_.push_back(MDBuilder(domain_->getContext()).createAnonymousAliasScope(domain_));
  spaces_.push_back(reachableFrom);
  return scopes_.size() - 1;
}

BitVector AliasScopes::scopesOf(const Value *pointer) const {
  SmallVector<const Value *> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  BitVector scopes(scopes_.size());
  for (const Value *object : objects) {
    const auto *parameter = dyn_cast<llvm::Argument>(object);
    if (parameter && scopeOfInput_.contains(parameter->getArgNo())) {
      scopes.set(scopeOfInput_.at(parameter->getArgNo()));
      continue;
    }
    auto space = static_cast<AddressSpace>(object->getType()->getPointerAddressSpace());
    if (space == AddressSpace::Constant)
      space = AddressSpace::Global;
    for (const auto [scope, reachableFrom] : enumerate(spaces_))
      if (reachableFrom && (reachableFrom == space || space == AddressSpace::Generic))
        scopes.set(scope);
  }
  return scopes;
}

void AliasScopes::annotate(Function &function) const {
  const auto isOurs = [&](const MDOperand &scope) { return is_contained(scopes_, scope.get()); };
  for (Instruction &access : instructions(function)) {
    if (!isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(access))
      continue;
    const MDNode *existing = access.getMetadata(LLVMContext::MD_alias_scope);
    if (existing && any_of(existing->operands(), isOurs))
      continue;
    const BitVector reached = scopesOf(MemoryLocation::get(&access).Ptr);
    SmallVector<Metadata *> inside;
    SmallVector<Metadata *> outside;
    for (const auto [index, scope] : enumerate(scopes_))
      (reached[index] ? inside : outside).push_back(scope);
    for (const auto &[kind, list] : {std::pair(LLVMContext::MD_alias_scope, &inside),
                                     std::pair(LLVMContext::MD_noalias, &outside)})
      access.setMetadata(kind, MDNode::concatenate(access.getMetadata(kind),
                                                   MDNode::get(function.getContext(), *list)));
  }
}

} // namespace lanewise::cpu
