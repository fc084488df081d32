#include "compiler/cpu/plan/vector_callees.h"

#include "compiler/cpu/item/lane_callees.h"
#include "compiler/cpu/plan/scalar_cost.h"
#include "compiler/cpu/plan/tile_cost.h"
#include "compiler/simd/vectorise.h"

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// What a callee can be told of an argument. Known bits serve only to keep lanes from wrapping.
simd::Shape parameterShape(const simd::Shape &argument, Type *type) {
  if (!argument.isLinear())
    return simd::Shape::varying();
  simd::Shape shape =
      simd::Shape::uniform(argument.isUniform() ? KnownBits(simd::baseBits(type)) : argument.base);
  shape.offsets = argument.offsets;
  return shape;
}

} // namespace

VectorCallees::Form *VectorCallees::formFor(const CallInst &call,
                                            const simd::ShapeAnalysis &caller) {
  Function *callee = call.getCalledFunction();
  if (!isLaneCallee(callee))
    return nullptr;
  Form &form = forms_[callee];
  std::vector<simd::Shape> parameters;
  for (const auto [index, argument] : enumerate(call.args())) {
    const simd::Shape shape = parameterShape(caller.shapeOf(argument), argument->getType());
    parameters.push_back(form.shapes ? shape.join(form.shapes->chunk().arguments[index]) : shape);
  }
  if (form.shapes && form.shapes->chunk().arguments == parameters)
    return &form;

  if (!form.shapes)
    simd::normaliseControlFlow(*callee);
  simd::Chunk chunk = caller.chunk();
  chunk.columns = chunk.rows = 1;
  chunk.arguments = std::move(parameters);
  chunk.isPartial = true;
  chunk.mayDecline = false;
  const simd::ShapeAnalysis &shapes = form.shapes.emplace(*callee, std::move(chunk));
  const double ofInstance = kCallCycles + scalarCyclesOf(shapes, costs_, HotLoops::Deepest);
  const double ofOneCall = kCallCycles + TileCost(shapes, costs_.registers).cyclesPerVector({});
  const double ofEachLane = ofInstance * shapes.chunk().lanes;
  form.isOnLanes = alwaysOnLanes_ || ofOneCall < ofEachLane;
  form.cycles = {ofInstance, form.isOnLanes ? ofOneCall : ofEachLane};
  form.vector = nullptr;
  return &form;
}

std::optional<simd::Callees::Cycles> VectorCallees::cyclesOf(const CallInst &call,
                                                             const simd::ShapeAnalysis &caller) {
  const Form *form = formFor(call, caller);
  return form ? std::optional(form->cycles) : std::nullopt;
}

Function *VectorCallees::vectorFormOf(const CallInst &call, const simd::ShapeAnalysis &caller,
                                      simd::Remarks *remarks) {
  Form *form = formFor(call, caller);
  if (!form || !form->isOnLanes)
    return nullptr;
  if (!form->vector) {
    form->vector = simd::vectoriseCallee(*call.getCalledFunction(), *form->shapes, remarks);
    vectorForms_.push_back(form->vector);
  }
  return form->vector;
}

unsigned VectorCallees::instructionsToVectorise() const {
  unsigned count = 0;
  for (const auto &[callee, form] : forms_)
    if (form.isOnLanes && !form.vector)
      count += callee->getInstructionCount();
  return count;
}

} // namespace lanewise::cpu
