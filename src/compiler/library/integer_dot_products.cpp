// cl_khr_integer_dot_product: dot[_acc_sat] of four bytes, as vectors or packed into a uint.
#include "compiler/library/expanders.h"
#include "compiler/library/machine_operations.h"

using namespace llvm;

namespace lanewise {
namespace {

struct DotProduct {
  std::array<bool, 2> isSigned;

  Value *byteOf(const BuiltinCall &call, unsigned operand, unsigned index) const {
    IRBuilderBase &builder = call.builder;
    Value *bytes = call.operand(operand);
    Value *byte =
        bytes->getType()->isVectorTy()
            ? component(builder, bytes, index)
            : builder.CreateTrunc(builder.CreateLShr(bytes, 8 * index), builder.getInt8Ty());
    return builder.CreateIntCast(byte, builder.getInt32Ty(), isSigned[operand]);
  }

  Value *wordOf(const BuiltinCall &call, unsigned operand) const {
    if (!call.operand(operand)->getType()->isVectorTy())
      return call.operand(operand);
    // Byte by byte, since the vectoriser takes short vectors apart.
    Value *word = call.builder.getInt32(0);
    for (unsigned index : seq(4U))
      word = call.builder.CreateOr(
          call.builder.CreateShl(call.builder.CreateAnd(byteOf(call, operand, index), 0xff),
                                 8 * index),
          word);
    return word;
  }

  Value *byMachine(const BuiltinCall &call) const {
    Type *word = call.builder.getInt32Ty();
    FunctionCallee operation = call.instruction.getModule()->getOrInsertFunction(
        (kMachineOperationPrefix + (isSigned[0] ? "signed_dot_int" : "unsigned_dot_int")).str(),
        word, word, word);
    auto &declaration = cast<Function>(*operation.getCallee());
    declaration.setDoesNotAccessMemory();
    declaration.setDoesNotThrow();
    declaration.setWillReturn();
    return call.builder.CreateCall(operation, {wordOf(call, 0), wordOf(call, 1)});
  }

  Value *byBytes(const BuiltinCall &call) const {
    IRBuilderBase &builder = call.builder;
    Value *sum = builder.getInt32(0);
    for (unsigned index : seq(4U)) {
      Value *left = byteOf(call, 0, index);
      sum = builder.CreateAdd(builder.CreateMul(left, byteOf(call, 1, index)), sum);
    }
    return sum;
  }

  Value *operator()(const BuiltinCall &call) const {
    IRBuilderBase &builder = call.builder;
    Value *sum = call.library.hasDotProducts() && isSigned[0] == isSigned[1] ? byMachine(call)
                                                                             : byBytes(call);
    if (call.operandCount() == 2)
      return sum;
    return builder.CreateBinaryIntrinsic(isSigned[0] || isSigned[1] ? Intrinsic::sadd_sat
                                                                    : Intrinsic::uadd_sat,
                                         sum, call.operand(2));
  }
};

} // namespace

Expander findIntegerDotProduct(const Signature &signature) {
  StringRef name = signature.name;
  const auto &parameters = signature.parameters;
  if (!name.consume_front("dot"))
    return nullptr;
  const bool accumulates = name.consume_front("_acc_sat");
  if (parameters.size() != (accumulates ? 3 : 2) || parameters[0].isFloat())
    return nullptr;
  if (name.empty())
    return DotProduct{{parameters[0].isSigned(), parameters[1].isSigned()}};
  if (name.consume_front("_4x8packed_") &&
      is_contained({"uu_uint", "ss_int", "us_int", "su_int"}, name))
    return DotProduct{{name[0] == 's', name[1] == 's'}};
  return nullptr;
}

} // namespace lanewise
