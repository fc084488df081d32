// A collective is a call to `lanewise.SCOPE.KIND[.COMBINER][.TYPE]`, such as
// `lanewise.work_group.barrier` or `lanewise.sub_group.reduce.umin.i32`.
#include "compiler/kernel/collectives.h"

#include <llvm/IR/Module.h>

#include <array>

using namespace llvm;

namespace lanewise {
namespace {

constexpr StringLiteral kPrefix = "lanewise.";
// Each in the order of its enumeration.
constexpr auto kScopeNames = std::to_array<StringRef>({"work_group", "sub_group"});
constexpr auto kKindNames = std::to_array<StringRef>(
    {"barrier", "reduce", "scan_inclusive", "scan_exclusive", "broadcast", "shuffle", "ballot"});
constexpr auto kCombinerNames =
    std::to_array<StringRef>({"", "add", "mul", "smin", "smax", "umin", "umax", "and", "or", "xor",
                              "fadd", "fmul", "fmin", "fmax"});

/// Takes the first dotted part off `name` if it is one of `names`.
template <typename Enum>
std::optional<Enum> consumePart(StringRef &name, ArrayRef<StringRef> names) {
  const auto [part, rest] = name.split('.');
  const auto *found = find(names, part);
  if (found == names.end())
    return std::nullopt;
  name = rest;
  return static_cast<Enum>(found - names.begin());
}

Type *resultType(IRBuilderBase &builder, CollectiveKind kind, ArrayRef<Value *> operands) {
  if (kind == CollectiveKind::Barrier)
    return builder.getVoidTy();
  return kind == CollectiveKind::Ballot ? builder.getInt64Ty() : operands.front()->getType();
}

std::string nameOf(Collective collective, const Type &result) {
  std::string name;
  raw_string_ostream out(name);
  out << kPrefix << kScopeNames[static_cast<size_t>(collective.scope)] << '.'
      << kKindNames[static_cast<size_t>(collective.kind)];
  if (collective.combiner != Combiner::None)
    out << '.' << kCombinerNames[static_cast<size_t>(collective.combiner)];
  if (!result.isVoidTy())
    out << '.' << (result.isIntegerTy() ? 'i' : 'f') << result.getScalarSizeInBits();
  return name;
}

} // namespace

CallInst *emitCollective(IRBuilderBase &builder, Collective collective,
                         ArrayRef<Value *> operands) {
  Module &module = *builder.GetInsertBlock()->getModule();
  Type *result = resultType(builder, collective.kind, operands);
  const std::string name = nameOf(collective, *result);
  Function *callee = module.getFunction(name);
  if (!callee) {
    const auto parameters = to_vector(map_range(operands, [](Value *v) { return v->getType(); }));
    callee = Function::Create(FunctionType::get(result, parameters, false),
                              GlobalValue::ExternalLinkage, name, module);
    for (const auto kind : {Attribute::Convergent, Attribute::NoUnwind, Attribute::WillReturn,
                            Attribute::NoFree, Attribute::NoMerge})
      callee->addFnAttr(kind);
    // A side effect keeps the call in place: its result depends on who else is there.
    if (collective.kind != CollectiveKind::Barrier)
      callee->setOnlyAccessesInaccessibleMemory();
  }
  return builder.CreateCall(callee, operands);
}

std::optional<Collective> asCollective(const Value &value) {
  const auto *call = dyn_cast<CallInst>(&value);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  StringRef name = callee ? callee->getName() : "";
  if (!name.consume_front(kPrefix))
    return std::nullopt;
  const auto scope = consumePart<CollectiveScope>(name, kScopeNames);
  const auto kind = consumePart<CollectiveKind>(name, kKindNames);
  if (!scope || !kind)
    return std::nullopt;
  return Collective{*scope, *kind,
                    consumePart<Combiner>(name, kCombinerNames).value_or(Combiner::None)};
}

Constant *identityOf(Combiner combiner, Type *type) {
  const unsigned bits = type->getScalarSizeInBits();
  switch (combiner) {
  case Combiner::Add:
  case Combiner::UMax:
  case Combiner::Or:
  case Combiner::Xor:
  case Combiner::FAdd:
    return Constant::getNullValue(type);
  case Combiner::Mul:
    return ConstantInt::get(type, 1);
  case Combiner::SMin:
    return ConstantInt::get(type, APInt::getSignedMaxValue(bits));
  case Combiner::SMax:
    return ConstantInt::get(type, APInt::getSignedMinValue(bits));
  case Combiner::UMin:
  case Combiner::And:
    return Constant::getAllOnesValue(type);
  case Combiner::FMul:
    return ConstantFP::get(type, 1.0);
  case Combiner::FMin:
  case Combiner::FMax:
    return ConstantFP::getInfinity(type, /*Negative=*/combiner == Combiner::FMax);
  case Combiner::None:
    break;
  }
  llvm_unreachable("this collective combines nothing");
}

Value *emitCombine(IRBuilderBase &builder, Combiner combiner, Value *left, Value *right) {
  switch (combiner) {
  case Combiner::Add:
    return builder.CreateAdd(left, right);
  case Combiner::Mul:
    return builder.CreateMul(left, right);
  case Combiner::SMin:
    return builder.CreateBinaryIntrinsic(Intrinsic::smin, left, right);
  case Combiner::SMax:
    return builder.CreateBinaryIntrinsic(Intrinsic::smax, left, right);
  case Combiner::UMin:
    return builder.CreateBinaryIntrinsic(Intrinsic::umin, left, right);
  case Combiner::UMax:
    return builder.CreateBinaryIntrinsic(Intrinsic::umax, left, right);
  case Combiner::And:
    return builder.CreateAnd(left, right);
  case Combiner::Or:
    return builder.CreateOr(left, right);
  case Combiner::Xor:
    return builder.CreateXor(left, right);
  case Combiner::FAdd:
    return builder.CreateFAdd(left, right);
  case Combiner::FMul:
    return builder.CreateFMul(left, right);
  case Combiner::FMin:
    return builder.CreateMinNum(left, right);
  case Combiner::FMax:
    return builder.CreateMaxNum(left, right);
  case Combiner::None:
    break;
  }
  llvm_unreachable("this collective combines nothing");
}

} // namespace lanewise
