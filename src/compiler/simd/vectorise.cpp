#include "compiler/simd/vectorise.h"

#include "compiler/simd/widen_control.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::simd {

Function *vectorise(Function &scalar, const ShapeAnalysis &shapes, Remarks *remarks) {
  const Chunk &chunk = shapes.chunk();
  LLVMContext &context = scalar.getContext();
  SmallVector<Type *> parameters;
  for (const Argument &argument : scalar.args())
    parameters.append(chunk.parts(), argument.getType());
  parameters.push_back(Type::getInt32Ty(context));
  Function *output = Function::Create(
      FunctionType::get(Type::getInt1Ty(context), parameters, false), GlobalValue::InternalLinkage,
      scalar.getName() + ".simd", scalar.getParent());
  output->addFnAttrs(AttrBuilder(context, scalar.getAttributes().getFnAttrs()));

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
  emitter.mask.assign(chunk.parts(), lanes);
  widenBody(emitter);
  computeInMemoryOrder(*output, emitter.permutations);
  stripDebugInfo(*output);
  return output;
}

} // namespace lanewise::simd
