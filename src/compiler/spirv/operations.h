#pragma once

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace lanewise {

// The back end gets these instructions wrong, so it is given calls that replaceStandIns() turns
// into them.
inline constexpr llvm::StringLiteral kImageOrderStandIn = "lanewise_image_order";
inline constexpr llvm::StringLiteral kImageFormatStandIn = "lanewise_image_format";
inline constexpr llvm::StringLiteral kAlignedHalvesStandIn = "lanewise_vloada_half3";

/// Calls a function that the back end knows by `name`, with parameters mangled as `parameters`.
inline llvm::Value *callOperation(llvm::IRBuilderBase &builder, llvm::StringRef name,
                                  const llvm::Twine &parameters, llvm::Type *result,
                                  llvm::ArrayRef<llvm::Value *> operands) {
  auto *type = llvm::FunctionType::get(
      result, llvm::map_to_vector(operands, std::mem_fn(&llvm::Value::getType)), false);
  const std::string symbol = ("_Z" + llvm::Twine(name.size()) + name + parameters).str();
  auto *callee = llvm::cast<llvm::Function>(
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(symbol, type).getCallee());
  callee->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  callee->setConvergent();
  llvm::CallInst *call = builder.CreateCall(callee, operands);
  call->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  return call;
}

} // namespace lanewise
