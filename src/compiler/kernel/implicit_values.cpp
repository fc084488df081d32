// A query is a call to `lanewise.VALUE` or `lanewise.VALUE.x`, such as `lanewise.global_id.y`.
#include "compiler/kernel/implicit_values.h"

#include "abi/schema.h"
#include "compiler/kernel/address_spaces.h"

using namespace llvm;

namespace lanewise {
namespace {

constexpr StringLiteral kPrefix = "lanewise.";
constexpr StringLiteral kDimensionNames = "xyz";
constexpr auto kValueNames = schema::names(ImplicitValue{});

Type *typeOf(const Module &module, ImplicitValue value) {
  if (hasDimension(value))
    return sizeType(module);
  if (value == ImplicitValue::WorkDimensions || value == ImplicitValue::SubGroupWidth)
    return Type::getInt32Ty(module.getContext());
  return pointerType(module, AddressSpace::Global);
}

} // namespace

CallInst *emitImplicitQuery(IRBuilderBase &builder, ImplicitQuery query) {
  Module &module = *builder.GetInsertBlock()->getModule();
  SmallString<48> name({kPrefix, kValueNames[static_cast<size_t>(query.value)]});
  if (hasDimension(query.value))
    name.append({".", kDimensionNames.substr(query.dimension, 1)});

  Function *callee = module.getFunction(name);
  if (!callee) {
    callee = Function::Create(FunctionType::get(typeOf(module, query.value), false),
                              GlobalValue::ExternalLinkage, name, module);
    callee->setDoesNotAccessMemory();
    for (const auto kind : {Attribute::NoUnwind, Attribute::WillReturn, Attribute::NoSync,
                            Attribute::NoCallback, Attribute::NoFree, Attribute::Speculatable})
      callee->addFnAttr(kind);
    callee->addRetAttr(Attribute::NoUndef);
  }
  return builder.CreateCall(callee);
}

std::optional<ImplicitQuery> asImplicitQuery(const Value &value) {
  const auto *call = dyn_cast<CallInst>(&value);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  if (!callee || !call->arg_empty())
    return std::nullopt;
  StringRef name = callee->getName();
  if (!name.consume_front(kPrefix))
    return std::nullopt;
  const auto [valueName, dimensionName] = name.split('.');
  const auto *found = find(kValueNames, valueName);
  const size_t dimension = kDimensionNames.find(dimensionName);
  if (found == kValueNames.end() || dimension == StringRef::npos)
    return std::nullopt;
  return ImplicitQuery{static_cast<ImplicitValue>(found - kValueNames.begin()),
                       static_cast<unsigned>(dimension)};
}

} // namespace lanewise
