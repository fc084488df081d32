#include "compiler/gpu/address_space_tests.h"

#include "compiler/kernel/address_space_queries.h"

#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;

namespace lanewise {

void lowerAddressSpaceTests(Module &module) {
  lowerAddressSpaceQueries(module, [](IRBuilderBase &builder, Value *pointer, AddressSpace space) {
    const bool isAmd = builder.GetInsertBlock()->getModule()->getTargetTriple().isAMDGPU();
    Value *isLocal = builder.CreateIntrinsic(isAmd ? Intrinsic::ID(Intrinsic::amdgcn_is_shared)
                                                   : Intrinsic::nvvm_isspacep_shared,
                                             {pointer});
    Value *isPrivate = builder.CreateIntrinsic(isAmd ? Intrinsic::ID(Intrinsic::amdgcn_is_private)
                                                     : Intrinsic::nvvm_isspacep_local,
                                               {pointer});
    if (space == AddressSpace::Global)
      return builder.CreateNot(builder.CreateOr(isLocal, isPrivate));
    return space == AddressSpace::Local ? isLocal : isPrivate;
  });
}

} // namespace lanewise
