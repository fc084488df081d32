#include "compiler/check/check_context.h"

#include "compiler/kernel/address_spaces.h"
#include "compiler/kernel/implicit_values.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise::check {
namespace {

Value *emitLoad(IRBuilderBase &builder, Type *type, Value *base, size_t offset, bool isInvariant) {
  LoadInst *load = builder.CreateLoad(
      type, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), base, offset));
  if (isInvariant)
    load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder.getContext(), {}));
  return load;
}

} // namespace

CheckContext::CheckContext(Function &kernel, const KernelManifest &manifest)
    : kernel(kernel), manifest(manifest) {
  BasicBlock &entry = kernel.getEntryBlock();
  for (Instruction &instruction : make_early_inc_range(entry))
    if (isa<AllocaInst>(instruction))
      instruction.moveBefore(entry.begin());
  entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca());
  prologueEnd = entry.getTerminator();
}

Value *CheckContext::addSite(CheckSite::Kind kind, const Instruction &place) {
  CheckSite &site = table.sites.emplace_back(kind);
  for (const DILocation *line = place.getDebugLoc(); line && site.line == 0;
       line = line->getInlinedAt()) {
    site.file = line->getFilename();
    site.line = line->getLine();
  }
  return atEntry().getInt32(table.sites.size() - 1);
}

Value *CheckContext::addVariable(StringRef name, AddressSpace space, uint64_t bytes) {
  table.variables.push_back({name.str(), space, bytes});
  return atEntry().getInt32(manifest.arguments.size() + table.variables.size() - 1);
}

bool CheckContext::mayBeLocal(const Value &object) const {
  const auto *known = dyn_cast<ConstantInt>(&object);
  if (!known)
    return true;
  const uint64_t number = known->getZExtValue();
  if (number < manifest.arguments.size())
    return manifest.arguments[number].kind == ArgumentKind::LocalPointer;
  return number < kFirstAllocation &&
         table.variables[number - manifest.arguments.size()].addressSpace == AddressSpace::Local;
}

Value *CheckContext::loadState(IRBuilderBase &builder, Type *type, size_t offset) const {
  return emitLoad(builder, type, emitImplicitQuery(builder, {ImplicitValue::CheckState}), offset,
                  /*isInvariant=*/offset != offsetof(CheckState, hasFailed));
}

Value *CheckContext::argumentBound(unsigned argument, size_t offset) {
  offset += argument * sizeof(ArgumentBounds);
  Value *&bound = argumentBounds[offset];
  if (!bound) {
    IRBuilder<> builder = atEntry();
    Value *table = loadState(builder, pointerType(*kernel.getParent(), AddressSpace::Global),
                             offsetof(CheckState, bounds));
    bound = emitLoad(builder, builder.getInt64Ty(), table, offset, /*isInvariant=*/true);
  }
  return bound;
}

std::array<Value *, 3> CheckContext::findAllocation(IRBuilderBase &builder, Value *address) const {
  Value *state = emitImplicitQuery(builder, {ImplicitValue::CheckState});
  Type *word = builder.getInt64Ty();
  CallInst *entry = builder.CreateCall(
      FunctionType::get(builder.getInt32Ty(), {state->getType(), word}, false),
      loadState(builder, builder.getPtrTy(), offsetof(CheckState, findAllocation)),
      {state, address});
  entry->setDoesNotAccessMemory();
  entry->setDoesNotThrow();
  entry->addFnAttr(Attribute::WillReturn);
  Value *bounds = builder.CreateGEP(
      ArrayType::get(builder.getInt8Ty(), sizeof(ArgumentBounds)),
      loadState(builder, state->getType(), offsetof(CheckState, allocations)), entry);
  return {entry, emitLoad(builder, word, bounds, offsetof(ArgumentBounds, start), true),
          emitLoad(builder, word, bounds, offsetof(ArgumentBounds, readableBytes), true)};
}

void CheckContext::emitCall(IRBuilderBase &builder, size_t offset, std::array<Value *, 4> access,
                            ArrayRef<Value *> more) const {
  SmallVector<Value *> arguments{emitImplicitQuery(builder, {ImplicitValue::CheckState})};
  append_range(arguments, access);
  for (const unsigned dimension : {0, 1, 2})
    arguments.push_back(emitImplicitQuery(builder, {ImplicitValue::GlobalId, dimension}));
  append_range(arguments, more);

  const auto types = to_vector(map_range(arguments, [](Value *value) { return value->getType(); }));
  CallInst *call = builder.CreateCall(FunctionType::get(builder.getVoidTy(), types, false),
                                      loadState(builder, builder.getPtrTy(), offset), arguments);
  call->setOnlyAccessesInaccessibleMemOrArgMem();
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  // Merging calls would turn their constant arguments into values that every lane carries.
  call->setCannotMerge();
}

} // namespace lanewise::check
