// Maths, integer, common and geometric functions. The bitcode has one instance of each for every
// type of first parameter, vectors only where components interact. Other overloads follow from
// those: vectors are computed component by component, and halves in single precision.
#include "compiler/library/expanders.h"

using namespace llvm;

namespace lanewise {
namespace {

struct Instance {
  LibraryName name;
  bool isComponentwise = false;
  bool promotesHalf = false;
};

std::optional<Instance> findInstance(const Signature &signature) {
  if (signature.parameters.empty())
    return std::nullopt;
  const ParameterType &first = signature.parameters[0];
  if (!first.scalar || first.isPointer)
    return std::nullopt;

  SmallVector<StringRef, 2> elements{first.scalar->mangled};
  if (first.scalar->name == "half")
    elements.push_back("f");
  for (StringRef element : elements) {
    const bool promotesHalf = element != first.scalar->mangled;
    const LibraryName vector{signature.name, ("Dv" + Twine(first.width) + "_" + element).str()};
    if (libraryExports(vector))
      return Instance{.name = vector, .promotesHalf = promotesHalf};
    const LibraryName scalar{signature.name, element.str()};
    if (libraryExports(scalar))
      return Instance{.name = scalar, .isComponentwise = true, .promotesHalf = promotesHalf};
  }
  return std::nullopt;
}

Value *castIfFloat(IRBuilderBase &builder, Value *value, Type *element) {
  Type *type = value->getType();
  return type->isFPOrFPVectorTy() ? builder.CreateFPCast(value, type->getWithNewType(element))
                                  : value;
}

/// A second result, as of `sincos`. The library writes one component to private memory; the caller
/// may want a vector of halves in any address space.
class SecondResult {
public:
  SecondResult(const BuiltinCall &call, bool promotesHalf) : builder(call.builder) {
    const unsigned last = call.operandCount() - 1;
    destination = call.operand(last);
    element = call.parameter(last).scalar->in(builder.getContext());
    BasicBlock &entry = call.instruction.getFunction()->getEntryBlock();
    slot = IRBuilder<>(&entry, entry.begin())
               .CreateAlloca(promotesHalf && element->isHalfTy() ? builder.getFloatTy() : element);
  }

  Value *address() const { return slot; }

  void collectComponent() {
    Value *written = builder.CreateLoad(slot->getAllocatedType(), slot);
    components.push_back(castIfFloat(builder, written, element));
  }

  void store() { builder.CreateStore(fromComponents(builder, components), destination); }

private:
  IRBuilderBase &builder;
  Value *destination;
  Type *element;
  AllocaInst *slot;
  SmallVector<Value *, 16> components;
};

Value *expand(const BuiltinCall &call, const Instance &instance) {
  IRBuilderBase &builder = call.builder;
  Function &callee = call.library.declare(instance.name);
  if (callee.arg_size() != call.operandCount())
    return nullptr;
  std::optional<SecondResult> second;
  if (call.signature.parameters.back().isPointer)
    second.emplace(call, instance.promotesHalf);

  SmallVector<Value *, 16> results;
  for (unsigned index : seq(instance.isComponentwise ? widthOf(call.resultType()) : 1)) {
    SmallVector<Value *, 4> arguments;
    for (auto [operand, parameter] : zip(call.instruction.args(), callee.args())) {
      Value *value = instance.isComponentwise ? component(builder, operand, index) : operand.get();
      arguments.push_back(castIfFloat(builder, value, parameter.getType()->getScalarType()));
    }
    if (second)
      arguments.back() = second->address();
    if (!equal(map_range(arguments, std::mem_fn(&Value::getType)),
               callee.getFunctionType()->params()))
      return nullptr;
    Value *result = emitCall(builder, callee, arguments);
    results.push_back(castIfFloat(builder, result, call.resultType()->getScalarType()));
    if (second)
      second->collectComponent();
  }
  if (second)
    second->store();
  return fromComponents(builder, results);
}

} // namespace

Expander findLibraryFunction(const Signature &signature) {
  const std::optional<Instance> instance = findInstance(signature);
  if (!instance)
    return nullptr;
  return [instance](const BuiltinCall &call) { return expand(call, *instance); };
}

} // namespace lanewise
