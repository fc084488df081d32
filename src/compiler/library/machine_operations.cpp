#include "compiler/library/machine_operations.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/VFABIDemangler.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Returns its name in the vector function ABI.
std::string declareVectorForm(Function &scalar, unsigned lanes) {
  Type *type = FixedVectorType::get(scalar.getReturnType(), lanes);
  const std::string name = formatv("{0}.x{1}", scalar.getName(), lanes);
  scalar.getParent()->getOrInsertFunction(
      name, FunctionType::get(type, SmallVector<Type *>(scalar.arg_size(), type), false),
      scalar.getAttributes());
  return formatv("_ZGV_LLVM_N{0}{1}_{2}({3})", lanes, std::string(scalar.arg_size(), 'v'),
                 scalar.getName(), name);
}

} // namespace

void offerVectorForms(Function &caller) {
  for (Instruction &instruction : instructions(caller)) {
    auto *call = dyn_cast<CallInst>(&instruction);
    if (!call || !call->getCalledFunction() || !isMachineOperation(*call->getCalledFunction()))
      continue;
    SmallVector<std::string> forms;
    for (const unsigned lanes : {2, 4, 8, 16})
      forms.push_back(declareVectorForm(*call->getCalledFunction(), lanes));
    VFABI::setVectorVariantNames(call, forms);
  }
}

} // namespace lanewise
