// Masks and phis are written to stack variables on each edge and read where the edge leads, and
// promoted to registers at the end. That leaves no SSA form to repair after rerouting.
#include "compiler/simd/widen_control.h"

#include "compiler/simd/memory/widen_memory.h"
#include "compiler/simd/widen_operations.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace lanewise::simd {
namespace {

/// Running this many instructions with no lane on costs less than a test that may be mispredicted.
constexpr unsigned kCheapInstructions = 14;
constexpr unsigned kAccessCost = 5;
constexpr unsigned kDeepestTest = 4;

class ControlWidener {
public:
  explicit ControlWidener(Emitter &emitter)
      : emitter_(emitter), builder_(emitter.builder), nodes_(emitter.shapes.flow().nodes()),
        entryMask_(emitter.mask), states_(nodes_.size()) {
    for (const auto [index, node] : enumerate(nodes_)) {
      states_[index].start = emitter.newBlock(node.block ? node.block->getName() : "end");
      if (index > 0 && index + 1 < nodes_.size())
        states_[node.parent].children.push_back(index);
    }
  }

  void run() {
    builder_.CreateBr(states_[0].start);
    for (const auto [index, node] : enumerate(nodes_)) {
      builder_.SetInsertPoint(states_[index].start);
      if (node.block)
        emitBlock(index);
      else if (node.loop)
        emitLoopEnd(index);
      else
        emitExit();
    }
    DominatorTree dominators(*builder_.GetInsertBlock()->getParent());
    PromoteMemToReg(variables_, dominators);
  }

private:
  struct NodeState {
    BasicBlock *start = nullptr;
    SmallVector<unsigned, 2> children;
    Parts maskVariables;
    Parts mask;
    /// Some edge that leads here may carry no lanes.
    bool mayBeEmpty = false;
  };

  Parts newVariables(Type *type, PartAxes axes) {
    return emitter_.forEachPart(
        axes, [&](unsigned) { return variables_.emplace_back(emitter_.newVariable(type)); });
  }

  Value *read(Value *variable) {
    return builder_.CreateLoad(cast<AllocaInst>(variable)->getAllocatedType(), variable);
  }

  Parts readAll(const Parts &variables, PartAxes axes) {
    return emitter_.forEachPart(axes, [&](unsigned part) { return read(variables[part]); });
  }

  bool needsMaskVariables(const Node &node) const {
    if (node.loop)
      return emitter_.shapes.flow().endOf(*node.loop).isDivergent;
    return node.block && node.firstOwed && !node.hasParentLanes;
  }

  const Parts &maskVariables(unsigned index) {
    Parts &variables = states_[index].maskVariables;
    if (variables.empty())
      variables = newVariables(emitter_.allLanes()->getType(), emitter_.chunk.allAxes());
    return variables;
  }

  Parts phiVariables(const PHINode &phi) {
    const Shape &shape = emitter_.shapeOf(&phi);
    Parts &variables = phiVariables_[&phi];
    if (variables.empty())
      variables = newVariables(shape.isLinear() ? phi.getType() : emitter_.widenType(phi.getType()),
                               emitter_.separateAxes(phi));
    return variables;
  }

  Value *anyLane() { return emitter_.any(emitter_.maskOf(0, 0)); }

  void emitExit() {
    if (result_)
      builder_.CreateRet(read(result_));
    else if (Type *type = builder_.getCurrentFunctionReturnType(); type->isIntegerTy(1))
      builder_.CreateRet(builder_.getTrue());
    else
      builder_.CreateRet(type->isVoidTy() ? nullptr : PoisonValue::get(type));
  }

  void keepResult(const BasicBlock &block) {
    const auto *exit = dyn_cast<ReturnInst>(block.getTerminator());
    if (!exit || !exit->getReturnValue())
      return;
    Value *value = emitter_.vector(exit->getReturnValue(), 0);
    if (result_)
      value = emitter_.blend(emitter_.mask[0], value, read(result_));
    else
      result_ = newVariables(value->getType(), 0).front();
    builder_.CreateStore(value, result_);
  }

  void emitBlock(unsigned index) {
    const Node &node = nodes_[index];
    NodeState &state = states_[index];
    builder_.SetCurrentDebugLocation({});
    enterBlock(node, index);
    const bool isRare = isRarelyEntered(*node.block);
    if (state.mayBeEmpty && (isRare || isWorthSkipping(index))) {
      BasicBlock *body = emitter_.newBlock(node.block->getName() + ".lanes");
      // The weights keep the spills of a rare path, such as those around a call, out of the rest.
      MDBuilder weights(builder_.getContext());
      builder_.CreateCondBr(anyLane(), body, states_[*node.firstOwed].start,
                            isRare ? weights.createUnlikelyBranchWeights() : nullptr);
      builder_.SetInsertPoint(body);
      state.mayBeEmpty = false;
    }
    for (const PHINode &phi : node.block->phis()) {
      const Shape &shape = emitter_.shapeOf(&phi);
      const Parts variables = phiVariables(phi);
      Parts values = emitter_.makeBases(phi, [&](unsigned part) { return read(variables[part]); });
      Widened &widened = emitter_.widened(&phi);
      (shape.isLinear() ? widened.base : widened.vector) = std::move(values);
    }
    emitInstructions(*node.block);
    keepResult(*node.block);
    for (const unsigned child : state.children)
      clearVariables(child);
    emitBranch(node, state);
  }

  void enterBlock(const Node &node, unsigned index) {
    NodeState &state = states_[index];
    if (!node.firstOwed) {
      state.mask = entryMask_;
      state.mayBeEmpty = false;
    } else if (needsMaskVariables(node)) {
      state.mask = readAll(maskVariables(index), emitter_.chunk.allAxes());
      state.mayBeEmpty |= node.isOwed;
    } else {
      state.mask = states_[node.parent].mask;
      state.mayBeEmpty = states_[node.parent].mayBeEmpty;
    }
    emitter_.mask = state.mask;
  }

  bool needsLanes(const Instruction &instruction) const {
    if (isPlainAccess(instruction))
      return emitter_.shapeOf(getLoadStorePointerOperand(&instruction)).isUniform();
    return emitter_.shapeOf(&instruction).isUniform() && !instruction.isIntDivRem() &&
           !isa<PHINode>(instruction) && !isSafeToSpeculativelyExecute(&instruction);
  }

  /// Whether a condition compares ids and bounds, and so is easy to predict.
  bool testsBounds(const Value *condition, unsigned depth = 0) const {
    const auto *test = dyn_cast<Instruction>(condition);
    if (!test || emitter_.shapeOf(test).isUniform())
      return true;
    if (isa<ICmpInst>(test))
      return all_of(test->operands(),
                    [&](const Value *side) { return emitter_.shapeOf(side).hasBase(); });
    return depth < kDeepestTest && isa<BinaryOperator, SelectInst, FreezeInst>(test) &&
           all_of(
               test->operands(), [&](const Value *part) { return testsBounds(part, depth + 1); });
  }

  bool liesBehindBounds(const Node &node) const {
    const BasicBlock *parent = nodes_[node.parent].block;
    const auto *branch = parent ? dyn_cast<BranchInst>(parent->getTerminator()) : nullptr;
    return branch && branch->isConditional() && testsBounds(branch->getCondition());
  }

  bool isWorthSkipping(unsigned index) const {
    // Past a bound, addresses may lie in pages that were never touched. An access there takes
    // hundreds of cycles, though no lane is on.
    const unsigned accessCost =
        liesBehindBounds(nodes_[index]) ? kCheapInstructions + 1 : kAccessCost;
    unsigned cost = 0;
    for (unsigned inner = index; inner < nodes_[index].subtreeEnd; ++inner) {
      if (nodes_[inner].loop)
        return true;
      for (const Instruction &instruction : *nodes_[inner].block) {
        cost += instruction.mayReadOrWriteMemory() ? accessCost : 1;
        if (cost > kCheapInstructions || needsLanes(instruction))
          return true;
      }
    }
    return false;
  }

  void emitInstructions(BasicBlock &block) {
    const std::vector<AccessGroup> groups = groupAccesses(block, emitter_.shapes);
    DenseMap<const Instruction *, const AccessGroup *> ledBy;
    for (const AccessGroup &group : groups)
      ledBy[group.leader] = &group;
    for (Instruction &instruction :
         make_range(block.getFirstNonPHIIt(), block.getTerminator()->getIterator())) {
      if (!isPlainAccess(instruction))
        widenOperation(emitter_, instruction);
      else if (const AccessGroup *group = ledBy.lookup(&instruction))
        widenAccesses(emitter_, *group);
    }
  }

  void clearVariables(unsigned index) {
    const Node &node = nodes_[index];
    if (!node.isOwed)
      return;
    if (needsMaskVariables(node))
      for (Value *variable : maskVariables(index))
        builder_.CreateStore(Constant::getNullValue(emitter_.allLanes()->getType()), variable);
    if (!node.block)
      return;
    for (const PHINode &phi : node.block->phis())
      for (Value *variable : phiVariables(phi))
        builder_.CreateStore(PoisonValue::get(cast<AllocaInst>(variable)->getAllocatedType()),
                             variable);
  }

  void emitBranch(const Node &node, const NodeState &state) {
    const auto takeEdge = [&](const Edge &edge) {
      sendLanes(node, edge, state.mask);
      states_[edge.target].mayBeEmpty |= state.mayBeEmpty;
      builder_.CreateBr(states_[edge.next].start);
    };
    if (node.edges.size() == 1) {
      takeEdge(node.edges[0]);
      return;
    }
    auto &branch = cast<BranchInst>(*node.block->getTerminator());
    if (node.isDivergent) {
      splitLanes(node, branch);
      return;
    }
    Value *condition = uniformCondition(branch);
    const std::array arms{emitter_.newBlock("then"), emitter_.newBlock("else")};
    builder_.CreateCondBr(state.mayBeEmpty ? builder_.CreateFreeze(condition) : condition, arms[0],
                          arms[1], branch.getMetadata(LLVMContext::MD_prof));
    for (const auto [arm, edge] : zip(arms, node.edges)) {
      builder_.SetInsertPoint(arm);
      takeEdge(edge);
    }
  }

  Value *uniformCondition(BranchInst &branch) {
    const auto conditionIn = [&](unsigned part) {
      return emitter_.base(branch.getCondition(), part);
    };
    if (!emitter_.shapes.isInsistedOn(branch))
      return conditionIn(0);
    Value *first = builder_.CreateFreeze(conditionIn(0));
    emitter_.forEachPart(emitter_.shapeOf(branch.getCondition()).axes, [&](unsigned part) {
      if (part > 0)
        emitter_.declineUnless(builder_.CreateICmpEQ(conditionIn(part), first));
      return nullptr;
    });
    return first;
  }

  void splitLanes(const Node &node, BranchInst &branch) {
    const Loop *loop = emitter_.shapes.flow().loops().getLoopFor(node.block);
    emitter_.remark(branch, loop && loop->isLoopExiting(node.block)
                                ? Remark::Kind::DivergentLoop
                                : Remark::Kind::DivergentBranch);
    for (const auto [index, edge] : enumerate(node.edges)) {
      // A select, because lanes that are off may hold poison.
      sendLanes(node, edge, emitter_.forEachPart(emitter_.chunk.allAxes(), [&](unsigned part) {
        Value *taken = emitter_.vector(branch.getCondition(), part);
        return builder_.CreateLogicalAnd(emitter_.mask[part],
                                         index == 0 ? taken : builder_.CreateNot(taken));
      }));
    }
    builder_.CreateBr(states_[node.edges[0].next].start);
  }

  void sendLanes(const Node &source, const Edge &edge, const Parts &lanes) {
    const Node &target = nodes_[edge.target];
    if (needsMaskVariables(target))
      for (const auto [variable, arriving] : zip(maskVariables(edge.target), lanes))
        builder_.CreateStore(edge.merges ? emitter_.unite(read(variable), arriving) : arriving,
                             variable);
    if (!target.block && !target.loop)
      return;
    for (const PHINode &phi : (target.block ? target.block : target.loop->getHeader())->phis()) {
      const Shape &shape = emitter_.shapeOf(&phi);
      const Parts variables = phiVariables(phi);
      Value *incoming = phi.getIncomingValueForBlock(source.block);
      emitter_.forEachPart(emitter_.separateAxes(phi), [&](unsigned part) {
        Value *value =
            shape.isLinear() ? emitter_.base(incoming, part) : emitter_.vector(incoming, part);
        // Lanes that take the other edge get a wrong value, which they overwrite if they ever
        // arrive. That saves computing the edge's own mask in each iteration of a loop.
        if (edge.merges)
          value = emitter_.blend(emitter_.mask[part], value, read(variables[part]));
        return builder_.CreateStore(value, variables[part]);
      });
    }
  }

  void emitLoopEnd(unsigned index) {
    const Node &node = nodes_[index];
    BasicBlock *header = states_[node.parent].start;
    if (!node.isDivergent) {
      builder_.CreateBr(header);
      return;
    }
    emitter_.mask = readAll(maskVariables(index), emitter_.chunk.allAxes());
    for (const auto [variable, lanes] : zip(maskVariables(node.parent), emitter_.mask))
      builder_.CreateStore(lanes, variable);
    builder_.CreateCondBr(anyLane(), header, states_[*node.firstOwed].start);
  }

  Emitter &emitter_;
  IRBuilder<> &builder_;
  const std::vector<Node> &nodes_;
  const Parts entryMask_;
  std::vector<NodeState> states_;
  DenseMap<const PHINode *, Parts> phiVariables_;
  std::vector<AllocaInst *> variables_;
  Value *result_ = nullptr;
};

} // namespace

void widenBody(Emitter &emitter) { ControlWidener(emitter).run(); }

} // namespace lanewise::simd
