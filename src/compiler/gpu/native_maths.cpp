#include "compiler/gpu/native_maths.h"

#include "compiler/kernel/builtin_calls.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/MDBuilder.h>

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
  Value *rsqrt() const {
    return isNvidia ? builder.CreateIntrinsic(Intrinsic::nvvm_rsqrt_approx_f, {x})
                    : divide(number(1), apply(Intrinsic::sqrt, x));
  }
  /// A base to the power x, as 2^n * 2^r. The rounding of r adds at most 0.7 ulp to the 2 of the
  /// instruction. Since n is kept to a normal exponent, r takes care of overflow, underflow and
  /// NaN.
  Value *power(double log2OfBase) const {
    // Adding this rounds to a whole number, and leaves that as an exponent field in the low bits.
    constexpr double kShifter = 0x1.8p23 + 127;
    const auto fma = [&](double factor, Value *addend) {
      return builder.CreateFMA(x, number(factor), addend);
    };
    const double high = static_cast<float>(log2OfBase);
    Value *shifted = builder.CreateMaxNum(fma(high, number(kShifter)), number(kShifter - 126));
    shifted = builder.CreateMinNum(shifted, number(kShifter + 127));
    Value *r = fma(log2OfBase - high, fma(high, builder.CreateFSub(number(kShifter), shifted)));
    Value *field = builder.CreateShl(builder.CreateBitCast(shifted, builder.getInt32Ty()), 23);
    // If 2^r is a denormal, the product is zero anyway.
    return builder.CreateFMul(isNvidia ? apply(Intrinsic::nvvm_ex2_approx_ftz, r) : exp2(r),
                              builder.CreateBitCast(field, x->getType()));
  }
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
      .Case("sin", [](E e) { return e.apply(Intrinsic::sin, e.x); })
      .Case("cos", [](E e) { return e.apply(Intrinsic::cos, e.x); })
      .Case("tan",
            [](E e) {
              Value *sine = e.apply(Intrinsic::sin, e.x);
              return e.divide(sine, e.apply(Intrinsic::cos, e.x));
            })
      .Case("exp2", [](E e) { return e.exp2(e.x); })
      .Case("exp", [](E e) { return e.exp2(e.scale(e.x, log2e)); })
      .Case("exp10", [](E e) { return e.exp2(e.scale(e.x, ln10 / ln2)); })
      .Case("log2", [](E e) { return e.log2(); })
      .Case("log", [](E e) { return e.scale(e.log2(), ln2); })
      .Case("log10", [](E e) { return e.scale(e.log2(), ln2 / ln10); })
      .Case("powr", [](E e) { return e.exp2(e.builder.CreateFMul(e.y, e.log2())); })
      .Case("sqrt", [](E e) { return e.apply(Intrinsic::sqrt, e.x); })
      .Case("rsqrt", [](E e) { return e.rsqrt(); })
      .Case("recip", [](E e) { return e.divide(e.number(1), e.x); })
      .Case("divide", [](E e) { return e.divide(e.x, e.y); })
      .Default(nullptr);
}

/// One that is within the function's usual bound, denormals included.
Formula accurateFormulaOf(StringRef name) {
  using namespace std::numbers;
  using E = const Emitter &;
  return StringSwitch<Formula>(name)
      .Cases({"rsqrt", "exp2"}, formulaOf(name))
      .Case("exp", [](E e) { return e.power(log2e); })
      .Case("exp10", [](E e) { return e.power(ln10 / ln2); })
      .Default(nullptr);
}

/// It is within the bound under relaxed maths.
bool isAccurateIfRelaxed(StringRef name) {
  return is_contained({"sqrt", "exp", "exp10", "log", "log2", "log10", "powr", "sin", "cos"}, name);
}

bool takesSingles(StringRef parameters) {
  if (parameters.starts_with("Dv"))
    parameters = parameters.split('_').second;
  return parameters.starts_with('f');
}

Value *emitForEachElement(IRBuilderBase &builder, CallInst &call, Formula formula, bool isNvidia,
                          bool keepsDenormals) {
  const IRBuilderBase::FastMathFlagGuard guard(builder);
  FastMathFlags flags;
  flags.setAllowContract();
  // Without these, AMD's back end scales denormals into the instructions' range. NVIDIA's always
  // does.
  flags.setApproxFunc(isNvidia || !keepsDenormals);
  flags.setAllowReciprocal(flags.approxFunc());
  builder.setFastMathFlags(flags);
  builder.setDefaultFPMathTag(MDBuilder(builder.getContext()).createFPMath(2));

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

void lowerNativeMaths(Module &module, const Triple &triple, bool isRelaxed) {
  replaceBuiltinCalls(module, [&](const BuiltinName &builtin) -> CallLowering {
    StringRef name = builtin.name;
    const bool isRough = name.consume_front("native_") || (isRelaxed && isAccurateIfRelaxed(name));
    // The oldest GPUs' instructions are rougher.
    if (!takesSingles(builtin.parameters) || (!isRough && triple.getArch() == Triple::r600))
      return nullptr;
    const Formula formula = isRough ? formulaOf(name) : accurateFormulaOf(name);
    if (!formula)
      return nullptr;
    return [=, isNvidia = triple.isNVPTX()](IRBuilderBase &builder, CallInst &call) {
      return emitForEachElement(builder, call, formula, isNvidia, !isRough);
    };
  });
}

} // namespace lanewise
