#include "compiler/arm/masked_accesses.h"

#include "compiler/cpu/entry/unmasking.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr unsigned kRegisterBits = 128;

bool fillsRegisters(const cpu::MaskedAccess &access) {
  return isPowerOf2_64(access.bytes) && 8 * access.bytes >= kRegisterBits &&
         !access.element->isPointerTy();
}

void splitIntoRegisters(IntrinsicInst &call) {
  const cpu::MaskedAccess access{call};
  IRBuilder<> builder(&call);
  const unsigned lanes = access.lanes * kRegisterBits / (8 * access.bytes);
  SmallVector<Value *> loaded;
  for (unsigned first = 0; first < access.lanes; first += lanes) {
    const SmallVector<int, 16> part = createSequentialMask(first, lanes, 0);
    Value *address = builder.CreateConstGEP1_64(access.element, access.address, first);
    Value *mask = builder.CreateShuffleVector(access.mask, part);
    Value *values = builder.CreateShuffleVector(access.values, part);
    CallInst *piece = access.stores ? builder.CreateMaskedStore(values, address, Align(1), mask)
                                    : builder.CreateMaskedLoad(values->getType(), address, Align(1),
                                                               mask, values);
    piece->setAAMetadata(call.getAAMetadata());
    loaded.push_back(piece);
  }
  if (!access.stores)
    call.replaceAllUsesWith(loaded.size() == 1 ? loaded[0] : concatenateVectors(builder, loaded));
  call.eraseFromParent();
}

} // namespace

void unmaskAccesses(Function &function) {
  const auto all = [](const cpu::MaskedAccess &) { return true; };
  cpu::storeWholeVectors(function, all);
  cpu::unmaskAccesses(function, all, std::not_fn(all));
}

void fitAccessesToSve128(Function &function) {
  cpu::unmaskAccesses(function, std::not_fn(fillsRegisters), fillsRegisters);
  for (IntrinsicInst *access : cpu::maskedAccessesOf(function, fillsRegisters))
    splitIntoRegisters(*access);
}

} // namespace lanewise
