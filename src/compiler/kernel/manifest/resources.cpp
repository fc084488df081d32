#include "compiler/kernel/manifest/resources.h"

#include "compiler/kernel/address_spaces.h"
#include "compiler/kernel/builtin_calls.h"
#include "compiler/kernel/implicit_values.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/ModRef.h>

using namespace llvm;

namespace lanewise {
namespace {

/// What a built-in function does through a pointer or image argument.
ModRefInfo effectOfBuiltin(StringRef name, unsigned argument) {
  if (name.starts_with("async_work_group"))
    return argument == 0 ? ModRefInfo::Mod : ModRefInfo::Ref;
  if (name.starts_with("vload") || name.starts_with("read_image") ||
      name.starts_with("atomic_load") || name.starts_with("intel_sub_group_block_read"))
    return ModRefInfo::Ref;
  if (name.starts_with("vstore") || name.starts_with("write_image") ||
      name.starts_with("intel_sub_group_block_write"))
    return ModRefInfo::Mod;
  if (name.starts_with("get_") || name.starts_with("__to_") || name == "prefetch")
    return ModRefInfo::NoModRef;
  return ModRefInfo::ModRef;
}

TexelType texelTypeOf(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  StringRef name = callee && callee->isDeclaration() ? builtinNameOf(*callee).name : "";
  if (!name.consume_front("read_image") && !name.consume_front("write_image"))
    return TexelType::None;
  return name == "ui" ? TexelType::Unsigned : name == "i" ? TexelType::Signed : TexelType::Float;
}

/// A pipe's memory is reached only through the runtime.
bool leadsToMemory(const Type &type) {
  return type.isPtrOrPtrVectorTy() ||
         (type.isTargetExtTy() && type.getTargetExtName().ends_with("Image"));
}

class ResourceTracer {
public:
  /// Traces the accesses to images that have this type, or for None all other accesses.
  ResourceTracer(const Reach &reach, KernelManifest &manifest, TexelType texelType)
      : reach(reach), kernel(*reach.functions.front()), manifest(manifest), texelType(texelType) {}

  void run() {
    for (const Function *function : reach.functions)
      for (const Instruction &instruction : instructions(*function))
        if (texelTypeOf(instruction) == texelType)
          addAccesses(instruction);
    while (!pending.empty()) {
      const auto [pointer, effect] = pending.pop_back_val();
      traceOneStep(*pointer, effect);
    }
  }

private:
  void add(const Value *pointer, ModRefInfo effect) {
    ModRefInfo &known = effects[pointer];
    if ((known | effect) != known)
      pending.emplace_back(pointer, known |= effect);
  }

  void addAccesses(const Instruction &instruction) {
    if (const auto *load = dyn_cast<LoadInst>(&instruction))
      add(load->getPointerOperand(), ModRefInfo::Ref);
    else if (const auto *store = dyn_cast<StoreInst>(&instruction))
      add(store->getPointerOperand(), ModRefInfo::Mod);
    else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
      add(instruction.getOperand(0), ModRefInfo::ModRef);
    else if (const auto *call = dyn_cast<CallInst>(&instruction))
      for (const Use &argument : call->args())
        if (leadsToMemory(*argument->getType()))
          add(argument, effectOfCall(*call, call->getArgOperandNo(&argument)));
  }

  static ModRefInfo effectOfCall(const CallInst &call, unsigned argument) {
    const Function *callee = call.getCalledFunction();
    if (call.isByValArgument(argument))
      return ModRefInfo::Ref;
    if (!callee || !callee->isDeclaration() || call.isLifetimeStartOrEnd())
      return callee ? ModRefInfo::NoModRef : ModRefInfo::ModRef;
    if (!callee->isIntrinsic())
      return effectOfBuiltin(builtinNameOf(*callee).name, argument);
    if (call.onlyReadsMemory(argument))
      return ModRefInfo::Ref;
    return call.onlyWritesMemory(argument) ? ModRefInfo::Mod : ModRefInfo::ModRef;
  }

  void traceOneStep(const Value &pointer, ModRefInfo effect) {
    if (const auto *parameter = dyn_cast<llvm::Argument>(&pointer)) {
      traceParameter(*parameter, effect);
    } else if (isa<GEPOperator, AddrSpaceCastOperator, BitCastOperator, FreezeInst>(pointer)) {
      add(cast<User>(pointer).getOperand(0), effect);
    } else if (isa<PHINode, SelectInst>(pointer)) {
      for (const Value *choice : cast<User>(pointer).operands())
        if (choice->getType() == pointer.getType())
          add(choice, effect);
    } else if (isa<GlobalVariable>(pointer) || asImplicitQuery(pointer)) {
      manifest.writesMemory |= isModSet(effect) && spaceOf(pointer) == AddressSpace::Global;
    } else if (const auto *call = dyn_cast<CallInst>(&pointer)) {
      traceResult(*call, effect);
    } else if (!isa<AllocaInst, ConstantData>(pointer)) {
      recordUntraced(pointer, effect);
    }
  }

  void traceParameter(const llvm::Argument &parameter, ModRefInfo effect) {
    if (parameter.getParent() == &kernel) {
      record(manifest.arguments[parameter.getArgNo()], effect);
      return;
    }
    if (parameter.hasByValAttr())
      return;
    for (const User *user : parameter.getParent()->users())
      if (const auto *call = dyn_cast<CallInst>(user);
          call && reach.functions.contains(call->getFunction()))
        add(call->getArgOperand(parameter.getArgNo()), effect);
  }

  void traceResult(const CallInst &call, ModRefInfo effect) {
    const Function *callee = call.getCalledFunction();
    if (callee && !callee->isDeclaration()) {
      for (const BasicBlock &block : *callee)
        if (const auto *exit = dyn_cast<ReturnInst>(block.getTerminator()))
          add(exit->getReturnValue(), effect);
    } else if (callee && callee->getName().starts_with("__to_")) {
      add(call.getArgOperand(0), effect);
    } else if (!callee || callee->getName() != "__translate_sampler_initializer") {
      recordUntraced(call, effect);
    }
  }

  AddressSpace spaceOf(const Value &pointer) const {
    return addressSpaceOf(*kernel.getParent(), pointer.getType()->getPointerAddressSpace());
  }

  void recordUntraced(const Value &pointer, ModRefInfo effect) {
    const bool isHandle = pointer.getType()->isTargetExtTy();
    const AddressSpace space = isHandle ? AddressSpace::Private : spaceOf(pointer);
    for (Argument &argument : manifest.arguments) {
      const bool mayBeReached =
          argument.kind == ArgumentKind::Image
              ? isHandle
              : !isHandle && (space == AddressSpace::Generic || space == argument.addressSpace);
      if (mayBeReached)
        record(argument, effect);
    }
    if (space != AddressSpace::Private && space != AddressSpace::Local) {
      manifest.usesDefaultResource = true;
      manifest.writesMemory |= isModSet(effect);
    }
  }

  void record(Argument &argument, ModRefInfo effect) {
    if (!argument.resourceId && argument.kind != ArgumentKind::LocalPointer)
      return;
    const bool isWritten = isModSet(effect) && argument.access != AccessQualifier::ReadOnly;
    argument.isRead |= isRefSet(effect) && argument.access != AccessQualifier::WriteOnly;
    argument.isWritten |= isWritten;
    manifest.writesMemory |= isWritten && argument.resourceId;
    manifest.writesImages |= isWritten && argument.kind == ArgumentKind::Image;
    if (argument.kind == ArgumentKind::Image && texelType != TexelType::None)
      argument.texelType = is_contained({TexelType::None, texelType}, argument.texelType)
                               ? texelType
                               : TexelType::Several;
  }

  const Reach &reach;
  const Function &kernel;
  KernelManifest &manifest;
  TexelType texelType;
  DenseMap<const Value *, ModRefInfo> effects;
  SmallVector<std::pair<const Value *, ModRefInfo>> pending;
};

} // namespace

void traceResources(const Reach &reach, KernelManifest &manifest) {
  using enum TexelType;
  for (const TexelType type : {None, Float, Signed, Unsigned})
    ResourceTracer(reach, manifest, type).run();
}

} // namespace lanewise
