// The vectoriser, on each function of a module. The names of parameters give their shapes: `%id`
// counts the lanes from any start, `%aligned_id` from a small multiple of their number, `%row`
// counts the rows of parts, and all others are uniform.
#include "compiler/simd/analysis/full_iterations.h"
#include "compiler/simd/vectorise.h"
#include "compiler/tools/pass_registry.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Support/CommandLine.h>

using namespace llvm;
using namespace lanewise::simd;

namespace lanewise {
namespace {

cl::opt<unsigned> lanes("simd-lanes", cl::desc("Lanes on a vector"), cl::init(4));
cl::opt<bool> isPartial("simd-partial", cl::desc("Let only the first lanes be on"));
cl::opt<unsigned> rows("simd-rows", cl::desc("Rows of parts in a chunk"), cl::init(1));
cl::opt<bool> mayDecline("simd-may-decline",
                         cl::desc("Test guesses first, and decline if they fail"));

Shape shapeOver(unsigned parts, const llvm::Argument &parameter) {
  KnownBits known(parameter.getParent()->getDataLayout().getTypeSizeInBits(parameter.getType()));
  if (parameter.getName() == "row") {
    Shape shape = Shape::linear(known, lanes * parts, [](unsigned lane) { return lane / lanes; });
    shape.axes = parts == 1 ? kRows : 0;
    return shape;
  }
  if (parameter.getName() == "aligned_id") {
    known.Zero.setLowBits(Log2_32(lanes));
    known.Zero.setBitsFrom(30);
  } else if (parameter.getName() != "id") {
    return Shape::uniform(known);
  }
  return Shape::linear(known, lanes * parts, [](unsigned lane) { return lane % lanes; });
}

RegisteredPass::Run withShapes(void (*use)(Function &, const ShapeAnalysis &)) {
  return onEachFunction([=](Function &function) {
    Chunk chunk{.lanes = lanes,
                .rows = rows,
                .isPartial = isPartial,
                .mayDecline = mayDecline,
                .smallObjects = true};
    for (const llvm::Argument &parameter : function.args()) {
      chunk.arguments.push_back(shapeOver(1, parameter));
      chunk.wholeArguments.push_back(shapeOver(rows, parameter));
    }
    normaliseControlFlow(function);
    use(function, ShapeAnalysis(function, chunk));
  });
}

void printShapes(Function &function, const ShapeAnalysis &shapes) {
  outs() << "; shapes of " << function.getName() << "\n";
  for (const BasicBlock &block : function) {
    for (const Instruction &instruction : block)
      if (instruction.hasName())
        outs() << "; %" << instruction.getName() << ": " << shapes.shapeOf(&instruction) << "\n";
    if (block.getTerminator()->getNumSuccessors() > 1)
      outs() << "; branch in " << block.getName() << ": "
             << (shapes.flow().nodeOf(&block).isDivergent ? "divergent" : "uniform") << "\n";
  }
}

const RegisteredPass passes[] = {
    {"normalise-control-flow", "Makes flow reducible and free of switches",
     onEachFunction(normaliseControlFlow)},
    {"print-shapes", "Prints how values and branches differ across lanes", withShapes(printShapes)},
    {"full-iterations", "Splits off the iterations of bounded loops that need no mask",
     withShapes([](Function &function, const ShapeAnalysis &shapes) {
       splitOffFullIterations(function, shapes);
     })},
    {"vectorise", "Adds NAME.simd, which runs a function on all lanes",
     withShapes(
         [](Function &function, const ShapeAnalysis &shapes) { vectorise(function, shapes); })},
};

} // namespace
} // namespace lanewise
