#include "compiler/gpu/native_maths.h"

#include "compiler/kernel/builtin_calls.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

#include <numbers>

using namespace llvm;

namespace lanewise {
namespace {

struct Emitter {
  IRBuilderBase &builder;
  bool isNvidia;
  Value *x;
  Value *y;

  Value *number(double value) const { return ConstantFP::get(x->getType(), value); }
  Value *scale(Value *value, double by) const { return builder.CreateFMul(value, number(by)); }
  Value *divide(Value *left, Value *right) const { return builder.CreateFDiv(left, right); }
  Value *apply(Intrinsic::ID id, Value *value) const {
    return builder.CreateUnaryIntrinsic(id, value);
  }
  Value *exp2(Value *value) const { return apply(Intrinsic::exp2, value); }
  Value *log2() const {
    // The NVPTX back end does not select llvm.log2.
    return isNvidia ? builder.CreateIntrinsic(Intrinsic::nvvm_lg2_approx_f, {x})
                    : apply(Intrinsic::log2, x);
  }
};

using Formula = Value *(*)(const Emitter &);

Formula formulaOf(StringRef name) {
  using namespace std::numbers;
  using E = const Emitter &;
  return StringSwitch<Formula>(name)
      .Case("native_sin", [](E e) { return e.apply(Intrinsic::sin, e.x); })
      .Case("native_cos", [](E e) { return e.apply(Intrinsic::cos, e.x); })
      .Case("native_tan",
            [](E e) {
              Value *sine = e.apply(Intrinsic::sin, e.x);
              return e.divide(sine, e.apply(Intrinsic::cos, e.x));
            })
      .Case("native_exp2", [](E e) { return e.exp2(e.x); })
      .Case("native_exp", [](E e) { return e.exp2(e.scale(e.x, log2e)); })
      .Case("native_exp10", [](E e) { return e.exp2(e.scale(e.x, ln10 / ln2)); })
      .Case("native_log2", [](E e) { return e.log2(); })
      .Case("native_log", [](E e) { return e.scale(e.log2(), ln2); })
      .Case("native_log10", [](E e) { return e.scale(e.log2(), ln2 / ln10); })
      .Case("native_powr", [](E e) { return e.exp2(e.builder.CreateFMul(e.y, e.log2())); })
      .Case("native_sqrt", [](E e) { return e.apply(Intrinsic::sqrt, e.x); })
      .Case("native_rsqrt",
            [](E e) { return e.divide(e.number(1), e.apply(Intrinsic::sqrt, e.x)); })
      .Case("native_recip", [](E e) { return e.divide(e.number(1), e.x); })
      .Case("native_divide", [](E e) { return e.divide(e.x, e.y); })
      .Default(nullptr);
}

Value *emitForEachElement(IRBuilderBase &builder, CallInst &call, Formula formula, bool isNvidia) {
  FastMathFlags approximate;
  approximate.setApproxFunc();
  approximate.setAllowReciprocal();
  approximate.setAllowContract();
  const IRBuilderBase::FastMathFlagGuard guard(builder);
  builder.setFastMathFlags(approximate);

  Value *x = call.getArgOperand(0);
  Value *y = call.getArgOperand(call.arg_size() - 1);
  const auto *vector = dyn_cast<FixedVectorType>(call.getType());
  if (!vector)
    return formula({builder, isNvidia, x, y});
  Value *result = PoisonValue::get(call.getType());
  for (unsigned index = 0; index < vector->getNumElements(); ++index)
    result = builder.CreateInsertElement(
        result,
        formula({builder, isNvidia, builder.CreateExtractElement(x, index),
                 builder.CreateExtractElement(y, index)}),
        index);
  return result;
}

} // namespace

void lowerNativeMaths(Module &module, const Triple &triple) {
  replaceBuiltinCalls(module, [&](const BuiltinName &builtin) -> CallLowering {
    const Formula formula = formulaOf(builtin.name);
    if (!formula)
      return nullptr;
    return [formula, isNvidia = triple.isNVPTX()](IRBuilderBase &builder, CallInst &call) {
      return emitForEachElement(builder, call, formula, isNvidia);
    };
  });
}

} // namespace lanewise
