// Functions that compare, classify or choose components.
#include "compiler/library/expanders.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace lanewise {
namespace {

/// True is 1 in a scalar and -1 in a vector.
Value *asResult(const BuiltinCall &call, Value *truth) {
  return call.builder.CreateIntCast(truth, call.resultType(), call.resultType()->isVectorTy());
}

Value *asBits(IRBuilderBase &builder, Value *value) {
  Type *type = value->getType();
  return builder.CreateBitCast(
      value, type->getWithNewType(builder.getIntNTy(type->getScalarSizeInBits())));
}

Expander comparison(CmpInst::Predicate predicate) {
  return [predicate](const BuiltinCall &call) {
    return asResult(call, call.builder.CreateFCmp(predicate, call.operand(0), call.operand(1)));
  };
}

Expander classTest(FPClassTest classes) {
  return [classes](const BuiltinCall &call) {
    return asResult(call, call.builder.createIsFPClass(call.operand(0), classes));
  };
}

Value *expandSignBit(const BuiltinCall &call) {
  return asResult(call, call.builder.CreateIsNeg(asBits(call.builder, call.operand(0))));
}

Expander signBitReduction(Instruction::BinaryOps combine) {
  return [combine](const BuiltinCall &call) {
    IRBuilderBase &builder = call.builder;
    Value *combined = component(builder, call.operand(0), 0);
    for (unsigned index = 1; index < call.parameter(0).width; ++index)
      combined = builder.CreateBinOp(combine, combined, component(builder, call.operand(0), index));
    return asResult(call, builder.CreateIsNeg(combined));
  };
}

Value *expandSelect(const BuiltinCall &call) {
  IRBuilderBase &builder = call.builder;
  Value *condition = call.operand(2);
  Value *takesSecond = condition->getType()->isVectorTy() ? builder.CreateIsNeg(condition)
                                                          : builder.CreateIsNotNull(condition);
  return builder.CreateSelect(takesSecond, call.operand(1), call.operand(0));
}

Value *expandBitSelect(const BuiltinCall &call) {
  IRBuilderBase &builder = call.builder;
  Value *first = asBits(builder, call.operand(0));
  Value *difference = builder.CreateXor(first, asBits(builder, call.operand(1)));
  Value *changes = builder.CreateAnd(difference, asBits(builder, call.operand(2)));
  return builder.CreateBitCast(builder.CreateXor(first, changes), call.resultType());
}

/// shuffle and shuffle2.
Value *expandShuffle(const BuiltinCall &call) {
  IRBuilderBase &builder = call.builder;
  const unsigned width = call.parameter(0).width;
  const bool hasTwoSources = call.operandCount() == 3;
  Value *mask = call.operand(call.operandCount() - 1);

  SmallVector<Value *, 16> components;
  for (unsigned index : seq(widthOf(mask->getType()))) {
    Value *choice = component(builder, mask, index);
    Value *position = builder.CreateAnd(choice, width - 1);
    Value *chosen = builder.CreateExtractElement(call.operand(0), position);
    if (hasTwoSources)
      chosen = builder.CreateSelect(builder.CreateIsNull(builder.CreateAnd(choice, width)), chosen,
                                    builder.CreateExtractElement(call.operand(1), position));
    components.push_back(chosen);
  }
  return fromComponents(builder, components);
}

} // namespace

Expander findRelational(const Signature &signature) {
  StringSwitch<Expander> byName(signature.name);
  switch (signature.parameters.size()) {
  case 1:
    return byName.Case("isfinite", classTest(fcFinite))
        .Case("isinf", classTest(fcInf))
        .Case("isnan", classTest(fcNan))
        .Case("isnormal", classTest(fcNormal))
        .Case("signbit", expandSignBit)
        .Case("any", signBitReduction(Instruction::Or))
        .Case("all", signBitReduction(Instruction::And))
        .Default(nullptr);
  case 2:
    return byName.Case("isequal", comparison(CmpInst::FCMP_OEQ))
        .Case("isnotequal", comparison(CmpInst::FCMP_UNE))
        .Case("isgreater", comparison(CmpInst::FCMP_OGT))
        .Case("isgreaterequal", comparison(CmpInst::FCMP_OGE))
        .Case("isless", comparison(CmpInst::FCMP_OLT))
        .Case("islessequal", comparison(CmpInst::FCMP_OLE))
        .Case("islessgreater", comparison(CmpInst::FCMP_ONE))
        .Case("isordered", comparison(CmpInst::FCMP_ORD))
        .Case("isunordered", comparison(CmpInst::FCMP_UNO))
        .Case("shuffle", expandShuffle)
        .Default(nullptr);
  case 3:
    return byName.Case("select", expandSelect)
        .Case("bitselect", expandBitSelect)
        .Case("shuffle2", expandShuffle)
        .Default(nullptr);
  default:
    return nullptr;
  }
}

} // namespace lanewise
