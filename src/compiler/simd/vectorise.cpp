#include "compiler/simd/vectorise.h"

#include "compiler/simd/widen_control.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::simd {
namespace {

Function *declare(Function &scalar, Type *result, ArrayRef<Type *> parameters) {
  Function *output =
      Function::Create(FunctionType::get(result, parameters, false), GlobalValue::InternalLinkage,
                       scalar.getName() + ".simd", scalar.getParent());
  output->addFnAttrs(AttrBuilder(scalar.getContext(), scalar.getAttributes().getFnAttrs()));
  return output;
}

Function *define(Function *output, Emitter &emitter, Value *lanes) {
  emitter.mask.assign(emitter.chunk.parts(), lanes);
  widenBody(emitter);
  computeInMemoryOrder(*output, emitter.permutations);
  stripDebugInfo(*output);
  return output;
}

} // namespace

Function *vectorise(Function &scalar, const ShapeAnalysis &shapes, Remarks *remarks) {
  const Chunk &chunk = shapes.chunk();
  LLVMContext &context = scalar.getContext();
  SmallVector<Type *> parameters;
  for (const Argument &argument : scalar.args())
    parameters.append(chunk.parts(), argument.getType());
  parameters.push_back(Type::getInt32Ty(context));
  Function *output = declare(scalar, Type::getInt1Ty(context), parameters);

  Emitter emitter(shapes, *output, remarks);
  for (const Argument &argument : scalar.args())
    emitter.widened(&argument).base = emitter.makeBases(argument, [&](unsigned part) {
      return output->getArg(argument.getArgNo() * chunk.parts() + part);
    });
  Value *lanes = emitter.allLanes();
  if (chunk.isPartial) {
    Value *count = emitter.splat(output->getArg(parameters.size() - 1));
    lanes =
        emitter.builder.CreateICmpSLT(emitter.builder.CreateStepVector(count->getType()), count);
  }
  return define(output, emitter, lanes);
}

Function *vectoriseCallee(Function &scalar, const ShapeAnalysis &shapes, Remarks *remarks) {
  const unsigned lanes = shapes.chunk().lanes;
  SmallVector<Type *> parameters;
  for (const Argument &argument : scalar.args())
    parameters.push_back(shapes.shapeOf(&argument).isLinear()
                             ? argument.getType()
                             : widenType(argument.getType(), lanes));
  parameters.push_back(widenType(Type::getInt1Ty(scalar.getContext()), lanes));
  Type *result = scalar.getReturnType();
  Function *output =
      declare(scalar, result->isVoidTy() ? result : widenType(result, lanes), parameters);

  Emitter emitter(shapes, *output, remarks);
  for (auto [argument, parameter] : zip(scalar.args(), output->args())) {
    Widened &widened = emitter.widened(&argument);
    if (shapes.shapeOf(&argument).isLinear()) {
      output->addParamAttrs(parameter.getArgNo(),
                            AttrBuilder(scalar.getContext(), argument.getAttributes()));
      widened.base = {&parameter};
    } else {
      widened.vector = {&parameter};
    }
  }
  return define(output, emitter, output->getArg(scalar.arg_size()));
}

} // namespace lanewise::simd
